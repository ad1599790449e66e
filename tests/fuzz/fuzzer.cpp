#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <cstdlib>
#include <string>

#include "fuzz/targets.hpp"

#ifndef ECGA_PARSER
#define ECGA_PARSER clauses
#endif

// The parsers take a path, so the input goes to a file in memory.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  static const int file = memfd_create("input", 0);
  static const std::string path = "/proc/self/fd/" + std::to_string(file);
  const auto length = static_cast<off_t>(size);
  if (ftruncate(file, length) != 0 || pwrite(file, bytes, size, 0) != length) {
    std::abort();
  }
  ecga::fuzz::ECGA_PARSER(path.c_str());
  return 0;
}
