minispark_layer(
  cli/background.cc
  cli/cluster_mode.cc
  cli/connect.cc
  cli/daemons.cc
  cli/health.cc
  cli/inspect.cc
  cli/kill.cc
  cli/local_cluster.cc
  cli/logs.cc
  cli/slurm_node.cc
  cli/starter.cc
  cli/status.cc
  cli/submit.cc
  cli/table.cc
  cli/ui.cc
  inspect/app_history.cc
  inspect/app_logs.cc
  inspect/apply_event.cc
  inspect/apply_recap.cc
  inspect/distribution.cc
  inspect/event_lines.cc
  inspect/findings.cc
  inspect/operations.cc
  inspect/prometheus.cc
  inspect/record.cc
  inspect/records.cc
  inspect/task.cc
  inspect/timeline.cc
  inspect/trace.cc
  slurm/cluster.cc
  slurm/step.cc
  ui/access.cc
  ui/api.cc
  ui/app_cache.cc
  ui/details.cc
  ui/http.cc
  ui/log_search.cc
  ui/query.cc
  ui/site.cc
  ui/timeline_bars.cc)
target_link_libraries(minispark_deploy
  PUBLIC minispark_cluster_manager minispark_driver
  PRIVATE nlohmann_json::nlohmann_json)
include(ui/embedded.cmake)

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
if(MINISPARK_CONNECT)
  add_subdirectory(connect)
endif()
