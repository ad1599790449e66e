#pragma once

#include <nanobind/nanobind.h>

namespace ecga::python {

/// Adds optimise(), which serves every optimiser, and the class Checkpoint.
void define_runs(nanobind::module_& module);

}  // namespace ecga::python
