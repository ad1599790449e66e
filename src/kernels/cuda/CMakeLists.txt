target_sources(ecga PRIVATE absent.cpp)
