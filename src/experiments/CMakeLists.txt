# The optimisers by name, for the program and the Python module alike.
add_library(ecga_optimisers STATIC gp_choice.cpp optimisers.cpp result_fields.cpp)
set_target_properties(ecga_optimisers PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_link_libraries(ecga_optimisers PUBLIC ecga ecga_internal)

add_library(ecga_experiments STATIC
  bench.cpp
  compare.cpp
  compare_files.cpp
  csv.cpp
  problem_choice.cpp
  setting.cpp
  statistics.cpp)
target_link_libraries(ecga_experiments PUBLIC ecga_optimisers)

# Sweeps and bisections.
target_sources(ecga_experiments PRIVATE
  bisect.cpp
  bisect_tables.cpp
  crew.cpp
  history.cpp
  ioh.cpp
  manifest.cpp
  merge.cpp
  ranks.cpp
  run_file.cpp
  run_row.cpp
  run_store.cpp
  runner.cpp
  sweep.cpp
  tally.cpp)
target_link_libraries(ecga_experiments PRIVATE ${CMAKE_DL_LIBS})

# Nothing links the module: the program loads it from beside itself, and only under mpirun.
set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI QUIET COMPONENTS CXX)
if(MPI_CXX_FOUND)
  add_library(ecga_mpi MODULE mpi_module.cpp)
  target_include_directories(ecga_mpi PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(ecga_mpi PRIVATE MPI::MPI_CXX)
  set_target_properties(ecga_mpi PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  add_dependencies(ecga_experiments ecga_mpi)
endif()
