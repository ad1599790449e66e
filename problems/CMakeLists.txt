target_sources(ecga PRIVATE table.cpp table_cells.cpp table_outline.cpp)
target_sources(ecga PRIVATE
  number_cells.cpp number_outline.cpp number_records.cpp number_table.cpp)
add_subdirectory(files)
add_subdirectory(compiled)
target_sources(ecga PRIVATE function_problem.cpp)
target_sources(ecga PRIVATE
  block_sum.cpp generators.cpp knapsack.cpp landscapes.cpp suite.cpp
  term_problem.cpp term_sum.cpp term_sum_cpu.cpp)
if(ECGA_CUDA)
  target_sources(ecga PRIVATE block_sum.cu knapsack.cu term_sum.cu)
endif()
