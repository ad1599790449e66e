target_sources(ecga PRIVATE
  cached_search.cpp
  counting_cache.cpp
  evolution.cpp
  gain_graph.cpp
  merge_rules.cpp
  model_builder.cpp
  pricer.cpp
  reference_search.cpp
  replay.cpp
  run_plan.cpp
  screened_search.cpp
  single_bit_links.cpp)

find_package(nlohmann_json 3.11 REQUIRED GLOBAL)
target_sources(ecga PRIVATE checkpoint.cpp checkpoint_saver.cpp stored_run.cpp)
target_link_libraries(ecga PRIVATE nlohmann_json::nlohmann_json)
