#pragma once

#include <atomic>
#include <ecga/engine.hpp>
#include <memory>
#include <string_view>
#include <variant>

#include "core/optimiser.hpp"

namespace ecga {

using AnyProblem = std::variant<const Problem*, const RealProblem*>;

/// The optimiser of this name, such as "run". `options` holds any of its own options, the stop
/// rules and `seed`, by the names of their flags with `_` for `-`. Throws InputError for any other
/// name, for a bad value and for a problem of the wrong kind.
[[nodiscard]] std::unique_ptr<Optimiser> make_optimiser(std::string_view name, Engine& engine,
                                                        AnyProblem problem, const Json& options,
                                                        const std::atomic<bool>* interrupt);

}  // namespace ecga
