#pragma once

#include <gtest/gtest.h>

#include <ecga/engine.hpp>
#include <string>
#include <vector>

namespace ecga::testing {

/// Every counting kernel: each of this CPU's vector targets, and each GPU kernel, present or not.
[[nodiscard]] std::vector<EngineOptions> all_kernels();

/// Such as "cpu_avx2" and "cuda_mma". Filter on "cuda" to run the GPU's tests.
[[nodiscard]] std::string kernel_name(const ::testing::TestParamInfo<EngineOptions>& info);

/// A fixture for tests that every kernel must pass. It skips a kernel that this machine lacks.
class KernelTest : public ::testing::TestWithParam<EngineOptions> {
 protected:
  void SetUp() override;
};

}  // namespace ecga::testing

#define ECGA_TEST_ON_ALL_KERNELS(suite)                                                    \
  INSTANTIATE_TEST_SUITE_P(On, suite, ::testing::ValuesIn(::ecga::testing::all_kernels()), \
                           ::ecga::testing::kernel_name)
