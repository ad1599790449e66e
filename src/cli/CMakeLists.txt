# Static, so that the binary runs on machines without Boost.
set(Boost_USE_STATIC_LIBS ON)
find_package(Boost 1.74 CONFIG REQUIRED COMPONENTS program_options)

add_executable(ecga_cli
  arguments.cpp
  bench.cpp
  bench_fields.cpp
  bench_text.cpp
  bisect.cpp
  compare.cpp
  compare_report.cpp
  config_file.cpp
  de.cpp
  de_options.cpp
  driver.cpp
  evaluate.cpp
  ga.cpp
  illigal.cpp
  info.cpp
  interrupt.cpp
  main.cpp
  merge.cpp
  model.cpp
  output.cpp
  parser.cpp
  plotter.cpp
  problem_options.cpp
  progress_line.cpp
  run.cpp
  run_records.cpp
  run_report.cpp
  shared_options.cpp
  solve.cpp
  study_options.cpp
  sweep.cpp)
set_target_properties(ecga_cli PROPERTIES OUTPUT_NAME ecga)
target_link_libraries(ecga_cli PRIVATE ecga_experiments Boost::program_options)
