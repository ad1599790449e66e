#pragma once

#include <memory>
#include <string>

#include "cli/command.hpp"
#include "experiments/problem_choice.hpp"

// The options that choose a problem of bits.
namespace ecga::cli {

[[nodiscard]] OptionGroup problem_flags();
/// Throws InputError for options that belong to another kind of problem.
[[nodiscard]] ProblemChoice read_problem_choice(const Arguments& arguments);

/// Makes the problem, and prints its warnings to stderr.
[[nodiscard]] std::unique_ptr<Problem> load_problem(const ProblemChoice& choice);

/// A fitness for people: with every digit where it is whole, or "infeasible".
[[nodiscard]] std::string format_fitness(const Problem& problem, Score score);

}  // namespace ecga::cli
