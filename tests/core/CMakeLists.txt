ecga_add_tests(core
  bit_matrix_test.cpp checkpoint_file_test.cpp files_test.cpp names_test.cpp permutation_test.cpp)
