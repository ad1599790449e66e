ecga_add_tests(kernels backend_test.cpp checks.cpp oracle.cpp samples.cpp)
