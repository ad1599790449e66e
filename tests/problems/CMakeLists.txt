ecga_add_tests(problems table_test.cpp)
