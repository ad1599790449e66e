// ecga._core. Options and results cross as dictionaries, so one function serves every optimiser.
// python/ecga/_core.pyi describes it.
#include <nanobind/nanobind.h>

#include <ecga/error.hpp>
#include <exception>
#include <system_error>

#include "device/context.hpp"
#include "device/cuda/gpus.hpp"
#include "python/bindings/ask_tell.hpp"
#include "python/bindings/call.hpp"
#include "python/bindings/convert.hpp"
#include "python/bindings/models.hpp"
#include "python/bindings/runs.hpp"
#include "python/bindings/subjects.hpp"

namespace ecga::python {
namespace {

bool has_gpu(bool probe) {
  return without_gil([&] { return probe ? why_no_gpu().empty() : !cuda::platform().gpus.empty(); });
}

/// Messages hold users' paths, which need not be UTF-8.
nb::object message_of(const std::exception& error) {
  const std::string_view text = error.what();
  return checked(
      PyUnicode_DecodeUTF8(text.data(), static_cast<Py_ssize_t>(text.size()), "backslashreplace"));
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  const auto raise = [](const char* name, const std::exception& error) {
    PyErr_SetObject(error_type(name).ptr(), message_of(error).ptr());
  };
  try {
    std::rethrow_exception(thrown);
  } catch (const InputError& error) {
    raise("InputError", error);
  } catch (const DeviceError& error) {
    raise("DeviceError", error);
  } catch (const std::system_error& error) {
    PyErr_SetObject(PyExc_OSError, nb::make_tuple(error.code().value(), message_of(error)).ptr());
  }
}

void define(nb::module_& module) {
  nb::set_leak_warnings(false);  // Other libraries keep users' objects past the exit.
  nb::register_exception_translator(translate);
  module.attr("version") = ECGA_VERSION;
  module.def("has_gpu", has_gpu);
  define_subjects(module);
  define_runs(module);
  define_ask_tell(module);
  define_models(module);
}

}  // namespace
}  // namespace ecga::python

NB_MODULE(_core, module) { ecga::python::define(module); }
