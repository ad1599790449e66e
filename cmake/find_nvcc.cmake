# Sets ecga_has_toolkit. NVIDIA's installers leave nvcc off the PATH, and Debian 12's is too old for
# C++20.
set(ecga_has_toolkit OFF)
find_program(CMAKE_CUDA_COMPILER NAMES $ENV{CUDACXX} nvcc
  PATHS ENV CUDA_HOME ENV CUDA_PATH /usr/local/cuda PATH_SUFFIXES bin)
if(CMAKE_CUDA_COMPILER)
  execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --version OUTPUT_VARIABLE ecga_nvcc_version)
  if(ecga_nvcc_version MATCHES "release ([0-9]+)" AND CMAKE_MATCH_1 GREATER_EQUAL 12)
    set(ecga_has_toolkit ON)
  endif()
endif()
if(NOT ecga_has_toolkit)
  message(STATUS "No CUDA Toolkit of version 12 or later: ecga will run on the CPU alone")
endif()
