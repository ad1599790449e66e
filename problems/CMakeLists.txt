target_sources(ecga PRIVATE table.cpp table_cells.cpp table_outline.cpp)
target_sources(ecga PRIVATE block_sum.cpp suite.cpp)
