#include <algorithm>
#include <ecga/groups.hpp>

namespace ecga {

std::uint32_t blocks_found(const Groups& groups, const Groups& blocks) {
  return static_cast<std::uint32_t>(std::ranges::count_if(
      blocks, [&](const Group& block) { return std::ranges::binary_search(groups, block); }));
}

}  // namespace ecga
