#include "kernels/cuda/links.cuh"
#include "kernels/cuda/product.cuh"
#include "kernels/information_bound.hpp"

namespace ecga::cuda {
namespace {

constexpr unsigned warps = 4;

/// A node sorts its cell's patterns into classes, which are its own patterns. Class 0 holds the
/// cell's pattern 0, the one with no row. Each node has an Entry for each pattern of its cell.
struct alignas(8) Entry {
  std::uint32_t class_count;  ///< Of class i: its winners,
  std::uint8_t class_last;    ///< and the place of its last member.
  std::uint8_t member;        ///< The i-th pattern, in order of class.
  std::uint8_t class_of;      ///< Of pattern i.
  std::uint8_t last_class;    ///< The same in every entry.
};

struct NodesView {
  RaggedView<Node> nodes;
  const std::size_t* entry_starts;  ///< By cell.
  Entry* entries;

  __device__ Entry* entries_of(std::uint32_t cell, unsigned node, unsigned patterns) const {
    return entries + entry_starts[cell] + (node * patterns);
  }
};

/// A block for each cell, whose warps share out its nodes.
__global__ void __launch_bounds__(warps* warp_size) classify(CellsView cells, NodesView view) {
  __shared__ std::uint8_t all_leaders[warps][max_cell_patterns];
  const std::uint32_t cell = blockIdx.x;
  const PatternCount* patterns = cells.patterns[cell];
  const unsigned size = cells.patterns.size(cell);
  std::uint8_t* leaders = all_leaders[threadIdx.x / warp_size];

  for (unsigned node = threadIdx.x / warp_size; node < view.nodes.size(cell); node += warps) {
    // A class is led by its first pattern, and classes are numbered in order of leader.
    const std::uint32_t mask = view.nodes[cell][node].mask;
    for (unsigned p = lane_index(); p < size; p += warp_size) {
      unsigned leader = 0;
      while (((patterns[leader].pattern ^ patterns[p].pattern) & mask) != 0) {
        ++leader;
      }
      leaders[p] = static_cast<std::uint8_t>(leader);
    }
    __syncwarp();
    Entry* entries = view.entries_of(cell, node, size);
    for (unsigned p = lane_index(); p < size; p += warp_size) {
      const unsigned leader = leaders[p];
      unsigned classes = 0;
      unsigned own_class = 0;
      unsigned place = 0;
      unsigned members = 0;
      std::uint32_t count = 0;
      for (unsigned q = 0; q < size; ++q) {
        const unsigned other = leaders[q];
        classes += other == q;
        own_class += other == q && q < leader;
        place += other < leader || (other == leader && q < p);
        members += other == leader;
        count += other == leader ? patterns[q].count : 0;
      }
      entries[p].class_of = static_cast<std::uint8_t>(own_class);
      entries[p].last_class = static_cast<std::uint8_t>(classes - 1);
      entries[place].member = static_cast<std::uint8_t>(p);
      if (p == leader) {
        entries[own_class].class_count = count;
        entries[own_class].class_last = static_cast<std::uint8_t>(place + members - 1);
      }
    }
    __syncwarp();
  }
}

/// The counts of two cells' rows with each other, and one warp's scratch memory.
struct JointTable {
  const std::uint32_t* counts;
  std::uint32_t pitch;
  unsigned columns;
  std::uint32_t* row;   ///< The row of the nodes' table that is being summed.
  std::uint32_t* rest;  ///< What the rows so far leave of each column.

  /// The sum of term(count, row margin, column margin) over the joint table of nodes x and y. Row 0
  /// and column 0 follow from the margins.
  template <class Term>
  __device__ auto sum(const Entry* x, const Entry* y, const Term& term) const {
    const unsigned lane = lane_index();
    const unsigned x_classes = x->last_class + 1U;
    const unsigned y_classes = y->last_class + 1U;
    decltype(term(0, 0, 0)) total = 0;
    for (unsigned j = lane; j < y_classes; j += warp_size) {
      row[j] = 0;
      rest[j] = y[j].class_count;
    }
    for (unsigned i = 1; i < x_classes; ++i) {
      const std::uint32_t margin = x[i].class_count;
      const unsigned first = x[i - 1].class_last + 1U;
      const unsigned last = x[i].class_last;
      std::uint32_t counted = 0;
      __syncwarp();
      for (unsigned column = lane; column < columns; column += warp_size) {
        if (const unsigned j = y[column + 1].class_of; j > 0) {
          std::uint32_t count = 0;
          for (unsigned place = first; place <= last; ++place) {
            count += counts[((x[place].member - 1U) * pitch) + column];
          }
          atomicAdd(row + j, count);
          counted += count;
        }
      }
      counted = warp_sum(counted);
      __syncwarp();
      for (unsigned j = lane; j < y_classes; j += warp_size) {
        const std::uint32_t count = j == 0 ? margin - counted : row[j];
        row[j] = 0;
        rest[j] -= count;
        total += term(count, margin, y[j].class_count);
      }
    }
    for (unsigned j = lane; j < y_classes; j += warp_size) {
      total += term(rest[j], x->class_count, y[j].class_count);
    }
    return warp_sum(total);
  }
};

struct Found {
  Link* links;
  std::size_t capacity;
  unsigned long long* count;  ///< Goes on counting past the capacity.
};

/// A warp for each pair of cells. Parts of two groups share no more information than the groups do,
/// so it bounds the whole cells first, then a node of one with the whole of the other, then two
/// nodes, and prices only the pairs that pass all three.
__global__ void __launch_bounds__(warps* warp_size)
    scan(ProductBlock block, NodesView view, CostView costs, bool bounds, Found found) {
  __shared__ std::uint32_t scratch[warps][2][max_cell_patterns];
  const unsigned warp = threadIdx.x / warp_size;
  const std::uint32_t a = block.left.first_cell + blockIdx.y;
  const std::uint32_t b = block.right.first_cell + (blockIdx.x * warps) + warp;
  if (b <= a || b >= block.right.first_cell + block.right.cells) {
    return;
  }
  const CellsView& cells = block.cells;
  const unsigned a_size = cells.patterns.size(a);
  const unsigned b_size = cells.patterns.size(b);
  const JointTable table{.counts = block.counts +
                                   ((cells.first_row(a) - block.left.first_row) * block.pitch) +
                                   (cells.first_row(b) - block.right.first_row),
                         .pitch = block.pitch,
                         .columns = b_size - 1,
                         .row = scratch[warp][0],
                         .rest = scratch[warp][1]};

  const float share = 1.0F / static_cast<float>(costs.winners);
  const auto bound = [&](unsigned x, unsigned y) {
    const auto term = [share](std::uint32_t count, std::uint32_t row, std::uint32_t column) {
      const float expected = static_cast<float>(row) * (static_cast<float>(column) * share);
      return information_term(static_cast<float>(count), expected, __fdividef(1, expected));
    };
    return bounds ? information_bound(table.sum(view.entries_of(a, x, a_size),
                                                view.entries_of(b, y, b_size), term))
                  : never - 1;
  };
  const auto joint_entropy = [&](unsigned x, unsigned y) {
    const auto term = [&](std::uint32_t count, std::uint32_t, std::uint32_t) {
      return costs.n_log_n[count];
    };
    return costs.entropy(
        table.sum(view.entries_of(a, x, a_size), view.entries_of(b, y, b_size), term));
  };

  const Node* a_nodes = view.nodes[a];
  const Node* b_nodes = view.nodes[b];
  const unsigned a_count = view.nodes.size(a);
  const unsigned b_count = view.nodes.size(b);
  const Cost cells_bound = bound(0, 0);
  for (unsigned x = 0; x < a_count; ++x) {
    for (unsigned first = 0; first < b_count; first += warp_size) {
      const unsigned mine = first + lane_index();
      const Cost needed =
          mine < b_count ? information_needed(costs, a_nodes[x], b_nodes[mine]) : never;
      if (!__any_sync(all_lanes, needed <= cells_bound)) {
        continue;
      }
      const Cost node_bound = x == 0 ? cells_bound : bound(x, 0);
      for (unsigned open = __ballot_sync(all_lanes, needed <= node_bound); open != 0;
           open &= open - 1) {
        const unsigned lane = __ffs(static_cast<int>(open)) - 1;
        const unsigned y = first + lane;
        if (y > 0 && bound(x, y) < __shfl_sync(all_lanes, needed, lane)) {
          continue;
        }
        const Cost information = a_nodes[x].entropy + b_nodes[y].entropy - joint_entropy(x, y);
        if (lane_index() == lane && information >= needed) {
          if (const unsigned long long place = atomicAdd(found.count, 1); place < found.capacity) {
            found.links[place] = {
                .gain = information - costs.penalty(a_nodes[x].bits, b_nodes[y].bits),
                .a = static_cast<std::uint32_t>(view.nodes.starts[a] + x),
                .b = static_cast<std::uint32_t>(view.nodes.starts[b] + y)};
          }
        }
      }
    }
  }
}

}  // namespace

std::vector<Link> find_links(Context& context, const Winners& winners, const CostView& costs,
                             const Cover& cover, bool bounds, const StopSignal& stop) {
  const auto cell_count = static_cast<std::uint32_t>(cover.bits.size());
  if (cell_count < 2 || cover.fresh == 0) {
    return {};
  }
  const Queue& queue = context.queue();
  const Product product(context, cover.bits, cover.patterns);

  std::vector<std::size_t> entry_starts{0};
  for (std::uint32_t cell = 0; cell < cell_count; ++cell) {
    entry_starts.push_back(entry_starts.back() +
                           (cover.nodes[cell].size() * cover.patterns[cell].size()));
  }
  const RaggedBuffer<Node> nodes(queue, cover.nodes);
  const Buffer<std::size_t> device_starts(queue, entry_starts);
  const Buffer<Entry> entries(queue, entry_starts.back());
  const NodesView view{nodes.view(), device_starts.data(), entries.data()};
  launch(queue, classify, {.blocks = cell_count, .threads = warps * warp_size}, product.cells(),
         view);

  std::vector<Link> links;
  Buffer<Link> room(queue, first_link_capacity);
  const Buffer<unsigned long long> counter(queue, 1);
  product.for_each_block(winners, cover.fresh, stop, [&](const ProductBlock& block) {
    const auto scan_block = [&] {
      queue.zero(counter.data(), sizeof(unsigned long long));
      launch(queue, scan,
             {.blocks = {ceil_div(block.right.cells, warps), block.left.cells},
              .threads = warps * warp_size},
             block, view, costs, bounds, Found{room.data(), room.size(), counter.data()});
      return queue.download(counter.data(), 1).front();
    };
    const std::size_t count = scan_block();
    if (count > room.size()) {
      room.reserve(queue, count + (count / 2));
      scan_block();
    }
    const std::vector<Link> found = queue.download(room.data(), count);
    links.insert(links.end(), found.begin(), found.end());
  });
  return links;
}

}  // namespace ecga::cuda
