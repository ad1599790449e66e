target_sources(ecga PRIVATE
  cached_search.cpp
  counting_cache.cpp
  evolution.cpp
  evolution_state.cpp
  gain_graph.cpp
  illigal_file.cpp
  merge_rules.cpp
  model_builder.cpp
  pricer.cpp
  reference_search.cpp
  replay.cpp
  run_plan.cpp
  sample.cpp
  screened_search.cpp
  single_bit_links.cpp)
