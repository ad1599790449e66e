#pragma once

#include <functional>

#include "kernels/backend.hpp"
#include "kernels/cuda/strings.cuh"

namespace ecga::cuda {

/// Cells on the device. Each pattern but a cell's first has an indicator row: the winners that show
/// it. Rows are numbered through all the cells.
struct CellsView {
  RaggedView<std::uint32_t> bits;
  RaggedView<PatternCount> patterns;

  __device__ std::size_t first_row(std::uint32_t cell) const {
    return patterns.starts[cell] - cell;
  }
};

/// Consecutive cells, whose rows are multiplied together.
struct Panel {
  std::uint32_t first_cell = 0;
  std::uint32_t cells = 0;
  std::size_t first_row = 0;
  std::uint32_t rows = 0;
};

/// The product of two panels. It holds the counts of cells a and b only where a < b.
struct ProductBlock {
  CellsView cells;
  Panel left;
  Panel right;
  const std::uint32_t* counts;  ///< By row of `left`, then row of `right`.
  std::uint32_t pitch;
};

/// The Gram matrix of some cells' indicator rows, made a block at a time in the workspace.
class Product {
 public:
  /// Each cell has 2 to max_cell_patterns patterns. `patterns` must outlive this.
  Product(Context& context, const BitSets& bits, const Tables& patterns);

  [[nodiscard]] CellsView cells() const { return {bits_.view(), patterns_.view()}; }

  /// Calls `use` on blocks that hold each pair of cells a < b, with a < fresh, once.
  void for_each_block(const Winners& winners, std::uint32_t fresh, const StopSignal& stop,
                      const std::function<void(const ProductBlock&)>& use) const;

 private:
  [[nodiscard]] Panel panel(std::uint32_t first_cell, std::uint32_t end_cell,
                            std::uint32_t most_rows) const;

  Context& context_;
  const Tables& host_patterns_;
  RaggedBuffer<std::uint32_t> bits_;
  RaggedBuffer<PatternCount> patterns_;
};

/// Times the context's kernel, and the instructions of `best` alone.
[[nodiscard]] CountingRate time_product(Context& context, Kernel best, std::uint32_t rows,
                                        std::uint32_t columns);

}  // namespace ecga::cuda
