#pragma once

#include <nanobind/nanobind.h>

namespace ecga::python {

/// Adds model(), for a table on the host, and the class GpuModels, for one on a GPU.
void define_models(nanobind::module_& module);

}  // namespace ecga::python
