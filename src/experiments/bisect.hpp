#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "experiments/statistics.hpp"
#include "experiments/study.hpp"

namespace ecga {

/// What counts as a successful run.
enum class Success : std::uint8_t {
  optimum,            ///< It reached its target.
  all_but_one_block,  ///< At most one block of its best solution is short of its optimum.
};

[[nodiscard]] std::string_view to_string(Success success);
/// Throws InputError, with the choices, for an unknown name.
[[nodiscard]] Success parse_success(std::string_view name);

struct BisectOptions {
  std::uint32_t runs = 10;     ///< Successes in a row that a population must give.
  std::uint32_t repeats = 10;  ///< Bisections of each setting, each with seeds of its own.
  double tolerance = 0.05;     ///< The last gap, as a share of the population that failed.
  Success success = Success::optimum;
  /// The default is 32 times the setting's default_population().
  std::optional<std::uint32_t> max_population{};
};

/// Throws InputError if the runs of this problem could not tell a success from a failure.
void check_success(const Problem& problem, const StopRules& stop, Success success);

/// The population to try after the largest that failed and the smallest that passed, each 0 while
/// there is none: it doubles up to the limit, and then halves the gap. Empty when it is over.
[[nodiscard]] std::optional<std::uint32_t> next_population(std::uint32_t too_small,
                                                           std::uint32_t enough,
                                                           std::uint32_t limit, double tolerance);

enum class Outcome : std::uint8_t {
  found,
  limit,       ///< The largest population allowed failed.
  failed,      ///< A run could not be made.
  unfinished,  ///< The study was interrupted.
};

[[nodiscard]] std::string_view to_string(Outcome outcome);

struct Bisection {
  Outcome outcome = Outcome::unfinished;
  std::uint32_t population = 0;  ///< The smallest that passed. 0 if none did.
  std::uint32_t too_small = 0;   ///< The largest that failed. 0 if none did.
  /// Means over the runs of `population`.
  double evaluations = 0;
  double generations = 0;
  double seconds = 0;
  std::string error{};  ///< Why the outcome is `failed`.
};

/// Means over a setting's bisections.
struct Requirement {
  Estimate population{};
  Estimate evaluations{};
  Estimate generations{};
  Estimate seconds{};
};

struct BisectedSetting {
  Setting setting{};
  std::uint32_t blocks = 0;  ///< The problem's true groups.
  std::vector<Bisection> bisections{};
  /// Empty unless every bisection found a population: a mean of the rest would be too low.
  std::optional<Requirement> requirement{};
};

/// How one quantity grows with the length, among settings that differ in nothing else.
struct ScalingFit {
  Setting setting{};     ///< The shortest of them.
  std::string quantity;  ///< "population", "evaluations", "generations" or "seconds".
  std::uint32_t max_length = 0;
  PowerLaw law{};
  /// The exponent that the same fit gives for m log m, with m blocks.
  std::optional<double> m_log_m_exponent{};
};

struct BisectResult : StudyResult {
  std::vector<BisectedSetting> settings{};  ///< In the study's order.
  std::vector<ScalingFit> fits{};
};

/// Finds the smallest population with which ECGA solves each setting reliably. Apart from times,
/// the result depends on the seed alone, and not on the back end, the jobs or earlier
/// interruptions.
///
///     const BisectResult result = bisect({.settings = {exact, gm}, .seed = 1}, {.repeats = 3});
///
/// Throws InputError for bad options, such as a setting with a population, and for a directory that
/// holds another study.
[[nodiscard]] BisectResult bisect(const Study& study, const BisectOptions& options = {});

}  // namespace ecga
