#include "benchmarks/pagmo_main.hpp"

#include <cstdio>
#include <exception>

int main() {
#ifdef ECGA_WITH_PAGMO
  try {
    return compare_with_pagmo() ? 0 : 1;
  } catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
  }
#else
  std::fputs("This benchmark needs pagmo: install libpagmo-dev, and run cmake again.\n", stderr);
#endif
  return 1;
}
