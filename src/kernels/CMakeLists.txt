target_sources(ecga PRIVATE cost.cpp engine.cpp host_scoring.cpp room.cpp tournament.cpp)
add_subdirectory(cpu)
add_subdirectory(cuda)
