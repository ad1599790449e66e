ecga_add_tests(ecga checkpoint_test.cpp)
