ecga_add_tests(ecga checkpoint_test.cpp)
target_compile_definitions(test_ecga PRIVATE ECGA_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
ecga_add_tests(search evolution_test.cpp populations.cpp search_test.cpp)
