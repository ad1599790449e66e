ecga_add_tests(core checkpoint_file_test.cpp files_test.cpp)
