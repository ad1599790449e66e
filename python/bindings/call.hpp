#pragma once

#include <nanobind/nanobind.h>

#include <atomic>

#include "core/stopwatch.hpp"

namespace ecga::python {

namespace nb = nanobind;

/// One of the package's exception classes, such as "InputError".
[[nodiscard]] inline nb::object error_type(const char* name) {
  return nb::module_::import_("ecga._errors").attr(name);
}

/// One long call from Python. Ctrl-C and Python's exceptions raise its interrupt flag and are kept
/// for later, so the work ends in good order and nothing of Python's unwinds an optimiser.
///
/// It is made and destroyed with the GIL held.
class Call {
 public:
  Call();
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
  ~Call();

  [[nodiscard]] const std::atomic<bool>* interrupt() const { return interrupt_; }

  /// Runs `work` with the GIL, unless an exception is already kept. Whether it ran to its end.
  template <class Work>
  bool in_python(const Work& work) {
    if (failure_.is_valid()) {
      return false;
    }
    const nb::gil_scoped_acquire gil;
    try {
      work();
      return true;
    } catch (const nb::python_error& error) {
      failure_ = nb::borrow(error.value());
      *interrupt_ = true;
      return false;
    }
  }

  /// Runs Python's signal handlers now and then, since another thread may be slow to yield the GIL.
  void poll_signals();

  /// The exception that was kept or that a pending signal raises, or else None. Needs the GIL.
  [[nodiscard]] nb::object failure();

 private:
  void run_signal_handlers();

  std::atomic<bool> own_interrupt_ = false;
  std::atomic<bool>* interrupt_ = &own_interrupt_;
  bool installed_handler_ = false;
  Stopwatch since_poll_;
  nb::object failure_;
};

}  // namespace ecga::python
