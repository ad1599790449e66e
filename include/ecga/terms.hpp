#pragma once

#include <cstddef>
#include <cstdint>
#include <ecga/score.hpp>
#include <memory>
#include <span>

namespace ecga {

class TermList;

/// A sum of terms, each of which reads some of the variables. A problem that offers one to solve()
/// promises that a string with a higher sum never has a lower score, and that equal sums tie.
class Terms {
 public:
  explicit Terms(std::uint32_t length);
  Terms(const Terms& other);
  Terms(Terms&&) noexcept;
  Terms& operator=(const Terms& other);
  Terms& operator=(Terms&&) noexcept;
  ~Terms();

  /// Adds a term worth values[p], where bit j of p is variables[j]. Throws InputError for a
  /// variable past the length, and unless there is a value for each p.
  void add_table(std::span<const std::uint32_t> variables, std::span<const Score> values);

  /// Adds a term worth values[u] when u of its literals are true. A literal is 2 * variable, plus 1
  /// for its negation. Throws as add_table() does.
  void add_count(std::span<const std::uint32_t> literals, std::span<const Score> values);

  [[nodiscard]] std::uint32_t length() const;
  [[nodiscard]] std::size_t size() const;

 private:
  friend const TermList& list_of(const Terms& terms);

  std::unique_ptr<TermList> list_;
};

}  // namespace ecga
