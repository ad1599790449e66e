target_sources(ecga PRIVATE
  clauses.cpp decimals.cpp detect.cpp nk.cpp problem_file.cpp quadratic.cpp words.cpp)
