target_sources(ecga PRIVATE layout.cpp)
if(ECGA_CUDA)
  target_sources(ecga PRIVATE
    backend.cu
    context.cu
    gpus.cu
    links.cu
    partners.cu
    product.cu
    product_mma.cu
    product_popc.cu
    product_wgmma.cu
    sampler.cu
    selection.cu
    strings.cu
    tables.cu)
else()
  target_sources(ecga PRIVATE absent.cpp)
endif()
