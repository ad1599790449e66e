target_sources(ecga PRIVATE problem_file.cpp)
