#pragma once

#include <cstddef>
#include <cstdint>
#include <ecga/score.hpp>
#include <span>
#include <vector>

namespace ecga {

/// A sum of terms, each of which reads some of the variables. A problem that offers one to solve()
/// promises that a string with a higher sum never has a lower score, and that equal sums tie.
class Terms {
 public:
  explicit Terms(std::uint32_t length) : length_(length) {}

  /// Adds a term worth values[p], where bit j of p is variables[j]. Throws InputError for a
  /// variable past the length, and unless there is a value for each p.
  void add_table(std::span<const std::uint32_t> variables, std::span<const Score> values);

  /// Adds a term worth values[u] when u of its literals are true. A literal is 2 * variable, plus 1
  /// for its negation. Throws as add_table() does.
  void add_count(std::span<const std::uint32_t> literals, std::span<const Score> values);

  [[nodiscard]] std::uint32_t length() const { return length_; }
  [[nodiscard]] std::size_t size() const { return origins_.size(); }

  /// The rest is not public API. A term is worth values()[origin + the strides of its inputs that
  /// are 1], which is one form for both kinds.
  struct Input {
    std::uint32_t variable = 0;
    std::int32_t stride = 0;
  };

  /// Ascending, and each variable once.
  [[nodiscard]] std::span<const Input> inputs(std::size_t term) const {
    return {inputs_.data() + input_starts_[term], input_starts_[term + 1] - input_starts_[term]};
  }
  [[nodiscard]] std::size_t input_count() const { return inputs_.size(); }
  [[nodiscard]] std::size_t origin(std::size_t term) const { return origins_[term]; }
  [[nodiscard]] const std::vector<Score>& values() const { return values_; }
  /// A term's values end where those of the next begin.
  [[nodiscard]] std::size_t first_value(std::size_t term) const { return value_starts_[term]; }
  [[nodiscard]] std::span<Score> values_to_shrink() { return values_; }
  /// No sum is further from zero than this.
  [[nodiscard]] double reach() const { return reach_; }

 private:
  void add(std::vector<Input> inputs, std::size_t origin, std::span<const Score> values);

  std::uint32_t length_;
  std::vector<Input> inputs_;
  std::vector<std::size_t> input_starts_{0};
  std::vector<Score> values_;
  std::vector<std::size_t> value_starts_{0};
  std::vector<std::size_t> origins_;
  double reach_ = 0;
};

}  // namespace ecga
