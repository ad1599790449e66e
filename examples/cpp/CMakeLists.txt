cmake_minimum_required(VERSION 3.25)
project(autocorrelation LANGUAGES CXX)

find_package(ecga 0.1 REQUIRED)
add_executable(autocorrelation autocorrelation.cpp)
target_link_libraries(autocorrelation PRIVATE ecga::ecga)
