set(embedded_text "#include \"problems/compiled/embedded.hpp\"\n")
foreach(file
    ${PROJECT_SOURCE_DIR}/include/ecga/fitness.hpp ${PROJECT_SOURCE_DIR}/include/ecga/score.hpp
    embedded/gpu_library.cuh embedded/bits_kernel.cuh embedded/reals_kernel.cuh
    embedded/cost_probe.cuh)
  cmake_path(GET file STEM name)
  file(READ ${file} text)
  string(APPEND embedded_text
    "const char* const ecga::compiled::embedded::${name} = R\"embedded(${text})embedded\";\n")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
endforeach()
file(CONFIGURE OUTPUT embedded.cpp CONTENT "@embedded_text@" @ONLY)

target_sources(ecga PRIVATE
  cache.cpp compiled.cpp host_compiler.cpp source.cpp ${CMAKE_CURRENT_BINARY_DIR}/embedded.cpp)
target_link_libraries(ecga PRIVATE ${CMAKE_DL_LIBS})
if(ECGA_CUDA)
  target_sources(ecga PRIVATE cost_groups.cu gpu_compiler.cpp gpu_fitness.cpp gpu_module.cpp)
  set_source_files_properties(gpu_compiler.cpp TARGET_DIRECTORY ecga
    PROPERTIES COMPILE_DEFINITIONS ECGA_TOOLKIT_LIBRARIES="${CUDAToolkit_LIBRARY_DIR}")
endif()
