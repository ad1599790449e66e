target_sources(ecga PRIVATE table.cpp table_cells.cpp table_outline.cpp)
