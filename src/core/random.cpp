#include "core/random.hpp"

#include <random>

namespace ecga {

std::uint64_t draw_seed() { return std::random_device{}(); }

}  // namespace ecga
