#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <ecga/engine.hpp>
#include <optional>
#include <string>

namespace ecga::testing {

/// A fixture with an engine on the CPU or the GPU, for tests to which its kernel does not matter.
class BackendTest : public ::testing::TestWithParam<BackendKind> {
 protected:
  static constexpr std::uint32_t threads = 3;

  void SetUp() override {
    if (GetParam() == BackendKind::cuda && !why_no_gpu().empty()) {
      GTEST_SKIP() << "needs a GPU, but " << why_no_gpu();
    }
    engine_.emplace(EngineOptions{.backend = GetParam(), .threads = threads});
  }

  [[nodiscard]] Engine& engine() { return engine_.value(); }

 private:
  std::optional<Engine> engine_;
};

}  // namespace ecga::testing

#define ECGA_TEST_ON_BOTH_BACKENDS(suite)                                                          \
  INSTANTIATE_TEST_SUITE_P(On, suite,                                                              \
                           ::testing::Values(::ecga::BackendKind::cpu, ::ecga::BackendKind::cuda), \
                           [](const auto& test) { return std::string(to_string(test.param)); })
