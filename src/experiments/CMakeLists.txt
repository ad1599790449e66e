find_package(nlohmann_json 3.11 REQUIRED GLOBAL)

add_library(ecga_experiments STATIC
  bench.cpp
  csv.cpp
  result_fields.cpp
  statistics.cpp)
target_link_libraries(ecga_experiments PUBLIC ecga ecga_internal nlohmann_json::nlohmann_json)
