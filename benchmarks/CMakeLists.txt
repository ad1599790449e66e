# Built only on request, such as `ninja -C build bench_ga_pagmo`. Without pagmo, each says so.
find_package(pagmo QUIET)
foreach(name de ga)
  add_executable(bench_${name}_pagmo EXCLUDE_FROM_ALL ${name}_pagmo.cpp)
  target_link_libraries(bench_${name}_pagmo PRIVATE ecga ecga_internal)
  if(pagmo_FOUND)
    target_link_libraries(bench_${name}_pagmo PRIVATE Pagmo::pagmo)
  endif()
endforeach()
