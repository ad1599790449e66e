target_link_libraries(ecga PRIVATE hwy::hwy)
# The kernels keep vectors in arrays, which the targets with sizeless vectors forbid.
target_compile_definitions(ecga PRIVATE
  HWY_WANT_AVX3_DL
  "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV)")

target_sources(ecga PRIVATE
  backend.cpp counting_rate.cpp host.cpp links.cpp memory_plan.cpp partners.cpp
  population.cpp product.cpp selection.cpp tables.cpp vector_kernels.cpp)
# Lets the compiler vectorise information_term().
set_source_files_properties(vector_kernels.cpp TARGET_DIRECTORY ecga
  PROPERTIES COMPILE_OPTIONS -fno-trapping-math)
