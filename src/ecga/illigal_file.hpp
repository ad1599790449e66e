#pragma once

#include <cstdint>
#include <filesystem>

namespace ecga {

/// A parameter file of the original ECGA, from the Illinois Genetic Algorithms Laboratory.
struct IlligalFile {
  enum class Stop : std::uint8_t { allele_convergence, max_generations, found_optima };

  std::uint32_t length = 0;
  double seed = 0;  ///< 0 to 1.
  std::uint32_t population = 0;
  double crossover = 0;
  std::uint32_t tournament = 0;
  bool learn_model = false;
  Stop stop = Stop::allele_convergence;
  std::uint64_t generations = 0;  ///< For max_generations.
  bool report_population = false;
  bool report_string = false;
  bool report_fitness = false;
  bool report_model = false;
};

/// Throws an InputError that names the file, the line and the cause.
[[nodiscard]] IlligalFile read_illigal(const std::filesystem::path& path);

}  // namespace ecga
