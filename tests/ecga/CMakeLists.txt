ecga_add_tests(ecga checkpoint_test.cpp)
ecga_add_tests(search evolution_test.cpp populations.cpp search_test.cpp)
