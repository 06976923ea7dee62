minispark_layer(
  cli/app_history.cc
  cli/cluster_mode.cc
  cli/daemons.cc
  cli/inspect.cc
  cli/kill.cc
  cli/local_cluster.cc
  cli/logs.cc
  cli/status.cc
  cli/submit.cc
  cli/table.cc)
target_link_libraries(minispark_deploy
  PUBLIC minispark_cluster_manager minispark_driver
  PRIVATE nlohmann_json::nlohmann_json)

add_executable(minispark_cli cli/main.cc)
target_link_libraries(minispark_cli PRIVATE minispark_deploy CLI11::CLI11)
target_compile_definitions(minispark_cli PRIVATE MINISPARK_VERSION="${PROJECT_VERSION}")
# Optimizing the parsing of flags would only cost build time.
target_compile_options(minispark_cli PRIVATE -O0)
set_target_properties(minispark_cli PROPERTIES
  OUTPUT_NAME minispark
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

if(MINISPARK_SQL)
  add_subdirectory(sql)
endif()
