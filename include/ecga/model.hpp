#pragma once

#include <cstdint>
#include <ecga/bit_matrix.hpp>
#include <ecga/engine.hpp>
#include <ecga/groups.hpp>
#include <string_view>

namespace ecga {

enum class Search : std::uint8_t {
  exact,      ///< Merge the pair with the highest gain, while a gain is positive.
  gm,         ///< In each round, merge every pair of groups that are each other's best partner.
  screened,   ///< gm, among groups that a strong single-bit link joins.
  reference,  ///< The models of exact, by the plain textbook method.
};

[[nodiscard]] std::string_view to_string(Search search);
/// Throws InputError, with the choices, for an unknown name.
[[nodiscard]] Search parse_search(std::string_view name);

inline constexpr std::uint32_t max_partners = 32;

struct ModelOptions {
  Search search = Search::exact;
  std::uint32_t partners = 8;  ///< Links kept for each bit by screened: 1 to max_partners.
};

/// A marginal product model: a partition of the variables.
struct Model {
  Groups groups{};
  double cost = 0;  ///< The combined complexity, in bits.

  bool operator==(const Model&) const = default;
};

/// The model of `rows`, taken as they are.
[[nodiscard]] Model build_model(Engine& engine, const BitMatrix& rows,
                                const ModelOptions& options = {});

}  // namespace ecga
