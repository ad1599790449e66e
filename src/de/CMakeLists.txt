set(functions ${PROJECT_SOURCE_DIR}/problems/real_functions)
set(host_arithmetic cpu_populations.cpp cpu_trials.cpp differential_evolution.cpp ${functions}_cpu.cpp)
set(device_arithmetic gpu_populations.cu gpu_sort.cu ${functions}.cu)

target_sources(ecga PRIVATE options.cpp records.cpp ${functions}.cpp ${host_arithmetic})
if(ECGA_CUDA)
  target_sources(ecga PRIVATE ${device_arithmetic})
endif()

# With no fused multiply-adds the back ends round alike. The other flags let loops vectorise.
set_source_files_properties(${host_arithmetic} TARGET_DIRECTORY ecga
  PROPERTIES COMPILE_OPTIONS "-ffp-contract=off;-fno-trapping-math;-fno-math-errno")
set_source_files_properties(${device_arithmetic} TARGET_DIRECTORY ecga
  PROPERTIES COMPILE_OPTIONS -fmad=false)
