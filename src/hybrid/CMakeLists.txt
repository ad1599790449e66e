target_sources(ecga PRIVATE
  elimination.cpp
  hard_terms.cpp
  known_strings.cpp
  learner.cpp
  linkage_tree.cpp
  polynomial.cpp
  pyramid.cpp
  scorer.cpp
  solver.cpp
  solver_state.cpp
  term_search.cpp
  walker.cpp)
if(ECGA_CUDA)
  target_sources(ecga PRIVATE device_scorer.cu)
endif()
