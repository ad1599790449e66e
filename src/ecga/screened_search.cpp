#include "ecga/screened_search.hpp"

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "ecga/counting_cache.hpp"
#include "ecga/gain_graph.hpp"
#include "ecga/merge_rules.hpp"
#include "ecga/single_bit_links.hpp"

namespace ecga {
namespace {

/// For each bit, the bits that a link joins it to.
Ragged<std::uint32_t> neighbours_of(const std::vector<Offer>& links, std::uint32_t length) {
  Ragged<std::uint32_t> neighbours{.items = std::vector<std::uint32_t>(2 * links.size()),
                                   .starts = std::vector<std::size_t>(std::size_t{length} + 1)};
  for (const Offer& link : links) {
    ++neighbours.starts[link.low];
    ++neighbours.starts[link.high];
  }
  std::partial_sum(neighbours.starts.begin(), neighbours.starts.end(), neighbours.starts.begin());
  for (const Offer& link : links) {
    neighbours.items[--neighbours.starts[link.low]] = link.high;
    neighbours.items[--neighbours.starts[link.high]] = link.low;
  }
  return neighbours;
}

class ScreenedSearch {
 public:
  ScreenedSearch(Counter& counter, std::span<const Cost> entropies, const std::vector<Offer>& links)
      : counter_(counter),
        costs_(counter.costs()),
        graph_(entropies),
        rule_(counter.length()),
        neighbours_(neighbours_of(links, counter.length())),
        owners_(counter.length()),
        met_by_(2 * owners_.size(), no_group) {
    std::iota(owners_.begin(), owners_.end(), GroupId{0});
    for (const Offer& link : links) {
      offer(link.low, link.high, link.gain);
    }
  }

  BitSets run(const StopSignal& stop) {
    for (auto round = rule_.next_round(); !round.empty(); round = rule_.next_round()) {
      stop.check();
      const auto first_new = static_cast<GroupId>(graph_.size());
      for (const Merge& merge : round) {
        apply(merge.offer);
      }
      price_from(first_new, stop);
    }
    BitSets groups;
    for (std::uint32_t bit = 0; bit < owners_.size(); ++bit) {
      if (graph_.lowest_bit(owners_[bit]) == bit) {
        groups.push_back(graph_.bits(owners_[bit]));
      }
    }
    return groups;
  }

 private:
  [[nodiscard]] Cost penalty(GroupId a, GroupId b) const {
    return costs_.penalty(graph_.bit_count(a), graph_.bit_count(b));
  }

  /// Two groups never share more information than either holds.
  [[nodiscard]] bool could_gain(GroupId a, GroupId b) const {
    return costs_.may_merge(graph_.bit_count(a), graph_.bit_count(b)) &&
           std::min(graph_.entropy(a), graph_.entropy(b)) > penalty(a, b);
  }

  void offer(GroupId a, GroupId b, Cost gain) {
    if (gain > 0) {
      rule_.offer(make_offer(gain, graph_.lowest_bit(a), graph_.lowest_bit(b)));
    }
  }

  void apply(const Offer& merge) {
    const GroupId low = owners_[merge.low];
    const GroupId high = owners_[merge.high];
    const GroupId group = graph_.join(low, high, merge.gain + penalty(low, high));
    for (const std::uint32_t bit : graph_.bits(group)) {
      owners_[bit] = group;
    }
  }

  /// Prices each new group against its neighbours that are older, so that every pair comes once.
  void price_from(GroupId first_new, const StopSignal& stop) {
    BitSets unions;
    std::vector<std::pair<GroupId, GroupId>> pairs;
    for (GroupId group = first_new; group < graph_.size(); ++group) {
      const std::span<const std::uint32_t> bits = graph_.bits(group);
      for (const std::uint32_t bit : bits) {
        for (const std::uint32_t neighbour : neighbours_[bit]) {
          const GroupId other = owners_[neighbour];
          if (other < group && std::exchange(met_by_[other], group) != group &&
              could_gain(group, other)) {
            pairs.emplace_back(group, other);
            unions.items.insert(unions.items.end(), bits.begin(), bits.end());
            unions.push_back(graph_.bits(other));
          }
        }
      }
    }
    if (pairs.empty()) {
      return;
    }
    const std::vector<Cost> entropies = counter_.entropies(unions, stop);
    for (std::size_t i = 0; i < pairs.size(); ++i) {
      const auto [a, b] = pairs[i];
      offer(a, b, graph_.entropy(a) + graph_.entropy(b) - entropies[i] - penalty(a, b));
    }
  }

  Counter& counter_;
  const CostView& costs_;
  GainGraph graph_;
  MutualRule rule_;
  Ragged<std::uint32_t> neighbours_;
  std::vector<GroupId> owners_;  ///< By bit: the present group that holds it.
  std::vector<GroupId> met_by_;  ///< By group: the last new group that was paired with it.
};

}  // namespace

BitSets screened_search(Counter& counter, std::uint32_t partners, const StopSignal& stop) {
  CountingCache singles(counter);
  singles.count(single_bits(counter.length()));
  return ScreenedSearch(counter, singles.single_entropies(),
                        single_bit_links(counter, singles, partners, stop))
      .run(stop);
}

}  // namespace ecga
