#pragma once

#include <cstdint>
#include <ecga/checkpoint.hpp>
#include <ecga/engine.hpp>
#include <ecga/standing.hpp>
#include <ecga/stop.hpp>
#include <ecga/table.hpp>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace ecga {

namespace genetic {
struct Cases;
struct NamedExpression;
}  // namespace genetic

struct RegressionOptions {
  std::string target_column{};   ///< The one to predict from the others. It must be given.
  double held_out = 0.2;         ///< The share of the rows that the search never sees.
  std::uint64_t split_seed = 0;  ///< Chooses those rows.
};

/// The cases that a formula is to fit. Copies share them.
class GpProblem {
 public:
  /// One of gp_problem_names(). `cases` sizes the sextic, and the grids of pagie and mexican-hat,
  /// where it is a square. Throws InputError for an unknown name, or a size that it cannot have.
  explicit GpProblem(std::string_view name, std::optional<std::uint32_t> cases = {});
  /// Throws InputError for an unknown column, a number that a float cannot hold, and too few rows.
  GpProblem(const NumberTable& table, const RegressionOptions& options);

  /// Such as "sextic, 128 cases". A table's has a hash of its content.
  [[nodiscard]] const std::string& name() const;
  /// The names that a formula may hold, in the order in which it takes their values.
  [[nodiscard]] const std::vector<std::string>& inputs() const;
  /// The table's rows, from 0 and ascending, that the search never sees.
  [[nodiscard]] const std::vector<std::uint32_t>& held_out_rows() const;

 private:
  friend class GeneticProgramming;
  std::shared_ptr<const genetic::Cases> cases_;
};

/// "sextic", "pagie", "mexican-hat", "spirals", and "multiplexer-6", -11 and -20.
[[nodiscard]] std::vector<std::string> gp_problem_names();

/// A simplified expression. Copies share it.
class Formula {
 public:
  /// The number 0.
  Formula();

  /// In Python's syntax, as SymPy parses it.
  [[nodiscard]] std::string text() const;
  /// Its numbers, names, operators and functions.
  [[nodiscard]] std::uint32_t size() const;
  /// Its value in double precision, given one for each of GpProblem::inputs(). Truth values are 0
  /// and 1. Throws InputError for another count.
  [[nodiscard]] double operator()(std::span<const double> inputs) const;

 private:
  friend class GeneticProgramming;
  std::shared_ptr<const genetic::NamedExpression> expression_;
};

enum class GpMethod : std::uint8_t { tree, linear };

/// "tree" or "linear".
[[nodiscard]] std::string_view to_string(GpMethod method);
/// Throws InputError, with the choices, for an unknown name.
[[nodiscard]] GpMethod parse_gp_method(std::string_view name);

/// What runs the programs. It changes no result.
enum class GpEngine : std::uint8_t {
  automatic,
  interpreter,
  ptx,  ///< Writes each generation as PTX, for the driver to compile. For linear programs on a GPU.
};

/// "auto", "interpreter" or "ptx".
[[nodiscard]] std::string_view to_string(GpEngine engine);
/// Throws InputError, with the choices, for an unknown name.
[[nodiscard]] GpEngine parse_gp_engine(std::string_view name);

/// What is left empty takes a default that suits the method and the problem. docs/gp.md lists them.
struct GpOptions {
  GpMethod method = GpMethod::tree;
  /// Of add, sub, mul, div, sin, cos, exp, log, sqrt and square; or, for truth values, of and, or,
  /// not, nand, nor, xor and if.
  std::vector<std::string> functions{};
  std::optional<std::uint32_t> population{};
  std::optional<std::uint32_t> max_size{};  ///< The most nodes of a program's tree: 3 to 255.
  /// Each node makes a program's error count as larger by this share.
  std::optional<double> parsimony{};
  /// Whether a program p is judged by the best fit of a + b p.
  std::optional<bool> scaling{};
  /// How many trees of each generation have their constants tuned. Above 0, so has the result.
  /// For linear programs it is 0 or 1.
  std::optional<std::uint32_t> tune{};
  /// The generations without progress after which the population starts afresh. 0 is never.
  std::optional<std::uint32_t> patience{};
  std::optional<std::uint32_t> tournament{};  ///< For trees. The default is 7.
  std::optional<double> crossover{};          ///< For trees. The default is 0.85.
  std::optional<double> mutation{};  ///< For trees. The default is 0.1; the rest are copied.
  std::optional<double> step{};      ///< How fast linear programs learn. The default is 0.004.
  GpEngine engine = GpEngine::automatic;
  /// An exact fit ends a run. Where there is no limit, it also ends once it stalls.
  StopRules stop{};
  std::optional<std::uint64_t> seed{};  ///< Without it a seed is drawn.
};

/// The best fitness is the formula's error on the cases that the search sees: the mean square, or
/// the number of wrong cases for spirals and the multiplexers. A shorter formula may replace one
/// with a slightly lower error.
struct GpProgress : Standing {
  Formula formula{};
  std::optional<double> held_out_error{};  ///< Empty where no row is held out.
  /// The share of the target's variance that the formula explains. Empty where there is none.
  std::optional<double> r2{};
  std::optional<double> held_out_r2{};
  std::uint64_t gp_operations = 0;  ///< Nodes evaluated, times cases.
  std::uint32_t restarts = 0;
};

using GpResult = ResultOf<GpProgress>;
using GpObserver = ObserverOf<GpProgress>;

/// Finds a formula by genetic programming. Throws InputError, before it allocates, for options that
/// make no run and for runs that cannot fit in memory.
[[nodiscard]] GpResult gp(Engine& engine, const GpProblem& problem, const GpOptions& options = {},
                          const std::vector<GpObserver>& observers = {},
                          const CheckpointOptions& checkpoints = {});

}  // namespace ecga
