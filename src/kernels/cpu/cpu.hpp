#pragma once

#include <ecga/engine.hpp>
#include <memory>

#include "kernels/backend.hpp"

namespace ecga::cpu {

[[nodiscard]] Device device();

/// `options.kernel` is one of device().kernels, and `options.threads` is positive.
[[nodiscard]] std::unique_ptr<Backend> make_backend(const EngineOptions& options);

}  // namespace ecga::cpu
