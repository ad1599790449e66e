#pragma once

#include <algorithm>
#include <nlohmann/json.hpp>

#include "loop/optimiser.hpp"
#include "python/bindings/convert.hpp"
#include "registry/result_fields.hpp"

namespace ecga::python {

/// JSON gives an infeasible best as null, for want of infinity. Nor does it say whether a
/// solution's values fit in bytes.
inline void mend_fields(Json& fields, const Optimiser& optimiser) {
  if (Json& best = fields["best_fitness"]; best.is_null()) {
    best = optimiser.standing().best_fitness;
  }
  if (fields.contains("true_fitness")) {
    fields["true_fitness"] = fields["best_fitness"];
  }
  fields["wide"] = std::ranges::any_of(optimiser.goal().values,
                                       [](std::uint32_t count) { return count > max_values; });
}

inline nb::object with_tables(const Json& fields, const LazyTables& tables) {
  nb::object all = to_python(fields);
  if (tables != nullptr && !fields.is_null()) {
    all["tables"] = nb::cpp_function([tables] { return to_python(tables()); });
  }
  return all;
}

}  // namespace ecga::python
