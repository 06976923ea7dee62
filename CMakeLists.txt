cmake_minimum_required(VERSION 3.25)
project(minispark VERSION 0.1.0 LANGUAGES C CXX)

include(cmake/toolchain.cmake)
include(cmake/dependencies.cmake)
include(cmake/layers.cmake)

add_subdirectory(proto)
add_subdirectory(common)
add_subdirectory(cluster_manager)
add_subdirectory(executor)
add_subdirectory(driver)
add_subdirectory(deploy)

if(PROJECT_IS_TOP_LEVEL)
  add_subdirectory(examples)
  enable_testing()
  add_subdirectory(tests)
endif()
