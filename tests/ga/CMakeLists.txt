ecga_add_tests(ga operators_test.cpp simple_ga_test.cpp)
target_compile_options(test_ga PRIVATE -O0)
