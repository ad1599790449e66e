#pragma once

#include <cstdint>

#include "core/stop_signal.hpp"
#include "kernels/backend.hpp"

namespace ecga {

/// The groups of gm, where two groups are scored only if a bit of one is among the `partners` best
/// single-bit partners of a bit of the other. After one product over the single bits, each round
/// counts O(partners x length) tables in one batch.
[[nodiscard]] BitSets screened_search(Counter& counter, std::uint32_t partners,
                                      const StopSignal& stop);

}  // namespace ecga
