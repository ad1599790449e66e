cmake_minimum_required(VERSION 3.25)
project(ecga VERSION 0.1.0 LANGUAGES CXX)

include(cmake/find_nvcc.cmake)

option(ECGA_CUDA "Build the CUDA back end" ${ecga_has_toolkit})
option(ECGA_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(ECGA_INSTALL "Add the install rules" ${PROJECT_IS_TOP_LEVEL})
option(ECGA_PYTHON_MODULE "Build the Python module, for Python_EXECUTABLE" OFF)
option(ECGA_WERROR "Treat warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wshadow>")
if(ECGA_WERROR)
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Werror>")
endif()

include(cmake/libraries.cmake)

# What the project's own code compiles with, and its users do not.
add_library(ecga_internal INTERFACE)
target_include_directories(ecga_internal INTERFACE ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR})
target_include_directories(ecga_internal SYSTEM INTERFACE ${RANDOM123_INCLUDE_DIR})
target_compile_definitions(ecga_internal INTERFACE
  ECGA_VERSION="${PROJECT_VERSION}"
  R123_USE_SSE=0
  $<$<BOOL:${ECGA_CUDA}>:ECGA_WITH_CUDA>)
target_link_libraries(ecga_internal INTERFACE fmt::fmt OpenMP::OpenMP_CXX)

add_library(ecga STATIC)
add_library(ecga::ecga ALIAS ecga)
set_target_properties(ecga PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(ecga PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_features(ecga PUBLIC cxx_std_20)
target_link_libraries(ecga PRIVATE $<BUILD_INTERFACE:ecga_internal> fmt::fmt OpenMP::OpenMP_CXX)

if(ECGA_CUDA)
  include(cmake/cuda.cmake)
endif()

add_subdirectory(src/core)
add_subdirectory(src/kernels)
add_subdirectory(problems)
add_subdirectory(src/ecga)
add_subdirectory(src/ga)
add_subdirectory(src/de)
add_subdirectory(src/gp)
add_subdirectory(src/hybrid)
add_subdirectory(src/experiments)
add_subdirectory(src/cli)
add_subdirectory(python)

# These do little work, and under the sanitizers they compile several times faster so.
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize=")
  target_compile_options(ecga_optimisers PRIVATE -O0)
  target_compile_options(ecga_experiments PRIVATE -O0)
  target_compile_options(ecga_cli PRIVATE -O0)
endif()

if(ECGA_INSTALL)
  include(cmake/install.cmake)
endif()

if(ECGA_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(benchmarks)
endif()
