ecga_add_to_library(solve
  ask_tell.cpp
  command.cpp
  enumeration.cpp
  memory.cpp
  methods.cpp
  options.cpp
  parsing.cpp
  scheduler.cpp
  sections.cpp
  solve_run.cpp
  solve_state.cpp
  space.cpp
  version_1.cpp
  evaluation/evaluator.cpp
  evaluation/ranking.cpp
  evaluation/score_store.cpp
  learning/learner.cpp
  learning/learning.cpp
  learning/polynomial.cpp
  learning/subspace.cpp
  noise/populations.cpp
  noise/race.cpp
  program/command_problem.cpp
  program/process.cpp
  pyramid/linkage_tree.cpp
  pyramid/pyramid.cpp
  quadratic/dense.cpp
  quadratic/mixer.cpp
  quadratic/population.cpp
  quadratic/replicas.cpp
  quadratic/sparse.cpp
  quadratic/sums.cpp
  terms/annealing.cpp
  terms/constraints.cpp
  terms/elimination.cpp
  terms/local_search.cpp
  terms/term_search.cpp
  walk/mutations.cpp
  walk/plan.cpp
  walk/position.cpp
  walk/walk.cpp)
ecga_add_to_library(clauses
  clauses/annealing.cpp
  clauses/bounding.cpp
  clauses/clause_search.cpp
  clauses/cores.cpp
  clauses/formula.cpp
  clauses/linear.cpp
  clauses/narrow.cpp
  clauses/neighbourhoods.cpp
  clauses/repair.cpp
  clauses/sat_solver.cpp
  clauses/totalizer.cpp
  clauses/walker.cpp
  clauses/weighting.cpp)
set_target_properties(ecga_clauses PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
foreach(target ecga ecga_clauses)
  target_link_libraries(${target} PRIVATE ecga::cadical)
endforeach()
# So that a seed gives the same noise and the same walk where the CPU has fused multiply-adds.
foreach(target ecga_solve ecga_clauses)
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:-ffp-contract=off>")
endforeach()
