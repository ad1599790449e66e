set(on_host algebra.cpp built_in_cases.cpp cases.cpp cpu_forest.cpp cpu_kernels.cpp cpu_runner.cpp
  expression.cpp formula.cpp gene_odds.cpp genes.cpp genetic_programming.cpp judge.cpp
  linear_search.cpp options.cpp packed.cpp polish.cpp ptx.cpp records.cpp simplify.cpp symbol.cpp
  tree_search.cpp trees.cpp tuner.cpp)
set(on_device gpu_forest.cu gpu_runner.cu ptx_runner.cu)

target_sources(ecga PRIVATE ${on_host})
if(ECGA_CUDA)
  target_sources(ecga PRIVATE ${on_device})
endif()

# With no fused multiply-adds but those that are spelled out, the back ends round alike. The other
# flags let loops vectorise.
set_source_files_properties(${on_host} TARGET_DIRECTORY ecga
  PROPERTIES COMPILE_OPTIONS "-ffp-contract=off;-fno-trapping-math;-fno-math-errno")
set_source_files_properties(${on_device} TARGET_DIRECTORY ecga
  PROPERTIES COMPILE_OPTIONS -fmad=false)
