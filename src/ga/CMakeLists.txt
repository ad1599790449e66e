target_sources(ecga PRIVATE breeder.cpp cpu_breeder.cpp options.cpp simple_ga.cpp variation.cpp)
if(ECGA_CUDA)
  target_sources(ecga PRIVATE cuda_breeder.cu cuda_brood.cu)
endif()
