#pragma once

#include <ctime>

/// Each benchmark defines it. False if a target was missed.
[[nodiscard]] bool compare_with_pagmo();

[[nodiscard]] inline double cpu_seconds() {
  return static_cast<double>(std::clock()) / CLOCKS_PER_SEC;
}
