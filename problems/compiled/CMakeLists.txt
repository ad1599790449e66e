target_sources(ecga PRIVATE compiled.cpp)
