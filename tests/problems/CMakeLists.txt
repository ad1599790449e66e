ecga_add_tests(problems suite_test.cpp table_test.cpp)
# The suite is scored on each vector target.
find_package(hwy REQUIRED)
target_link_libraries(test_problems PRIVATE hwy::hwy)
