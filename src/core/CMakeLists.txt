target_sources(ecga PRIVATE bit_matrix.cpp files.cpp groups.cpp names.cpp problem.cpp random.cpp stop_rules.cpp text.cpp)
