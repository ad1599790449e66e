#pragma once

#include <cstdint>
#include <vector>

namespace ecga {

/// Variables that belong together, ascending.
using Group = std::vector<std::uint32_t>;

/// Groups, sorted by their first variable.
using Groups = std::vector<Group>;

/// How many of `blocks` are exactly one of `groups`.
[[nodiscard]] std::uint32_t blocks_found(const Groups& groups, const Groups& blocks);

}  // namespace ecga
