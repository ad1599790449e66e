target_sources(ecga PRIVATE bit_matrix.cpp files.cpp groups.cpp names.cpp problem.cpp random.cpp stop_rules.cpp text.cpp)

find_package(ZLIB REQUIRED)
target_sources(ecga PRIVATE checkpoint_file.cpp)
target_link_libraries(ecga PRIVATE ZLIB::ZLIB)
