#pragma once

#include <vector>

#include "kernels/backend.hpp"
#include "kernels/cuda/strings.cuh"

namespace ecga::cuda {

/// As Counter::links. `costs` points to device memory. Without `bounds` every pair is priced.
[[nodiscard]] std::vector<Link> find_links(Context& context, const Winners& winners,
                                           const CostView& costs, const Cover& cover, bool bounds,
                                           const StopSignal& stop);

}  // namespace ecga::cuda
