execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_cmake OUTPUT_STRIP_TRAILING_WHITESPACE RESULT_VARIABLE no_nanobind)
if(no_nanobind)
  message(FATAL_ERROR "The Python module needs nanobind: ${Python_EXECUTABLE} -m pip install nanobind")
endif()
# pip unpacks nanobind in a new folder for each build. A copy at one place keeps objects reusable.
cmake_path(GET nanobind_cmake PARENT_PATH nanobind_home)
file(COPY ${nanobind_home}/ DESTINATION ${PROJECT_BINARY_DIR}/nanobind PATTERN *.py* EXCLUDE)
find_package(nanobind CONFIG REQUIRED PATHS ${PROJECT_BINARY_DIR}/nanobind/cmake NO_DEFAULT_PATH)

# What needs no Python, and so is built alike for every version of it.
add_library(ecga_python_support STATIC rows.cpp)
set_target_properties(ecga_python_support PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_link_libraries(ecga_python_support PUBLIC ecga_registry)
if(ECGA_CUDA)
  target_sources(ecga_python_support PRIVATE gpu.cu)
else()
  target_sources(ecga_python_support PRIVATE gpu_absent.cpp)
endif()

nanobind_add_module(ecga_python NB_SUPPRESS_WARNINGS NB_DOMAIN ecga
  ask_tell.cpp call.cpp models.cpp module.cpp runs.cpp scorer.cpp subjects.cpp)
target_compile_options(nanobind-static PRIVATE -w)
target_link_libraries(ecga_python PRIVATE ecga_python_support)
# PyTorch and CuPy bring CUDA runtimes of their own, which must not meet this one's symbols.
target_link_options(ecga_python PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(ecga_python PROPERTIES
  OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/python/ecga)
