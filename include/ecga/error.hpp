#pragma once

#include <stdexcept>

namespace ecga {

/// The caller's options or data are at fault. The message is one line that says how.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The GPU or its driver failed.
class DeviceError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace ecga
