ecga_add_tests(gp reference.cpp breeding_test.cpp engines_test.cpp formula_test.cpp gp_test.cpp)
target_compile_definitions(test_gp PRIVATE ECGA_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_compile_options(test_gp PRIVATE -O0 -ffp-contract=off)
set_source_files_properties(reference.cpp PROPERTIES COMPILE_OPTIONS -O2)
if(ECGA_CUDA)
  set_source_files_properties(engines_test.cpp
    PROPERTIES COMPILE_DEFINITIONS ECGA_PTXAS="${CUDAToolkit_BIN_DIR}/ptxas")
endif()
