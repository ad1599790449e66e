target_link_libraries(ecga PRIVATE ZLIB::ZLIB LibLZMA::LibLZMA)
target_link_libraries(ecga_internal INTERFACE nlohmann_json::nlohmann_json)

target_sources(ecga PRIVATE
  bit_matrix.cpp
  checkpoint_file.cpp
  fields.cpp
  files.cpp
  groups.cpp
  names.cpp
  optimiser.cpp
  optimiser_checkpoints.cpp
  problem.cpp
  random.cpp
  stop_rules.cpp
  stored_run.cpp
  terms.cpp
  text.cpp
  unpack.cpp)
if(ECGA_CUDA)
  target_sources(ecga PRIVATE cuda_ordering.cu)
endif()
