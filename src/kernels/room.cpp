#include "kernels/room.hpp"

#include <fmt/format.h>

#include <ecga/error.hpp>

#include "core/names.hpp"
#include "kernels/backend.hpp"

namespace ecga {

Room room_on(const Backend& backend) {
  return {.available = backend.memory_available(),
          .name = backend.device().backend == BackendKind::cuda ? "GPU memory" : "memory"};
}

void require_room(const Room& room, std::uint64_t needed, std::string_view what,
                  std::string_view advice) {
  if (needed > room.available) {
    throw InputError(fmt::format("{} needs {} of {}, but {} is available{}{}", what,
                                 format_bytes(needed), room.name, format_bytes(room.available),
                                 advice.empty() ? "" : ": ", advice));
  }
}

}  // namespace ecga
