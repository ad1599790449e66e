#pragma once

#include <nanobind/nanobind.h>

#include <memory>
#include <nlohmann/json.hpp>

#include "loop/stored_run.hpp"
#include "registry/problem_choice.hpp"

namespace ecga::python {

/// A problem of the library's.
struct Subject : MadeProblem {
  Json fields;  ///< What names it in a log.

  template <class Kind>
  [[nodiscard]] const Kind& as() const {
    return *std::get<std::shared_ptr<const Kind>>(problem);
  }
};

[[nodiscard]] Json identity_fields(const ProblemIdentity& problem);

/// Adds the class Subject, and the functions that make one.
void define_subjects(nanobind::module_& module);

}  // namespace ecga::python
