#include "ecga/gain_graph.hpp"

#include <algorithm>
#include <iterator>

#include "ecga/counting_cache.hpp"

namespace ecga {

GainGraph::GainGraph(std::span<const Cost> entropies)
    : bits_(single_bits(static_cast<std::uint32_t>(entropies.size()))) {
  groups_.reserve(2 * entropies.size());
  for (const Cost entropy : entropies) {
    groups_.push_back({.entropy = entropy, .next = no_group, .edges = {}});
  }
}

GroupId GainGraph::join(GroupId a, GroupId b, Cost information) {
  joined_.clear();
  std::ranges::merge(bits(a), bits(b), std::back_inserter(joined_));
  const GroupId head = joined_.front();
  for (GroupId group = groups_[head].next; group != no_group; group = groups_[group].next) {
    if (std::ranges::equal(bits(group), joined_)) {
      return group;
    }
  }
  const auto group = static_cast<GroupId>(size());
  bits_.push_back(joined_);
  groups_.push_back(
      {.entropy = entropy(a) + entropy(b) - information, .next = groups_[head].next, .edges = {}});
  groups_[head].next = group;
  return group;
}

void GainGraph::connect(GroupId a, GroupId b, Cost gain) {
  groups_[a].edges.push_back({.gain = gain, .other = b});
  groups_[b].edges.push_back({.gain = gain, .other = a});
}

}  // namespace ecga
