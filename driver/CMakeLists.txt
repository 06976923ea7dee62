minispark_layer(
  accumulator_ledger.cc
  action_run.cc
  api/context.cc
  api/object_files.cc
  api/rdd_actions.cc
  api/rdd_narrow.cc
  api/rdd_wide.cc
  api/run.cc
  api/sampling.cc
  api/save.cc
  blob_store.cc
  broadcast_tracker.cc
  cluster_backend.cc
  coordinator.cc
  crash_notices.cc
  describe_lineage.cc
  embedded_backend.cc
  event_log.cc
  event_recap.cc
  executor_scaler.cc
  input_hosts.cc
  lineage.cc
  map_outputs.cc
  master_session.cc
  planner.cc
  progress/progress_bar.cc
  progress/stage_progress.cc
  redaction.cc
  runtime.cc
  scheduler/departure.cc
  scheduler/placement.cc
  scheduler/scheduler.cc
  shared_variables.cc
  text_splits.cc
  vacated_workers.cc)
target_link_libraries(minispark_driver PUBLIC minispark_executor)

# What a job links.
add_library(minispark INTERFACE)
add_library(minispark::minispark ALIAS minispark)
target_include_directories(minispark INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
# For the storage plug-ins.
target_link_options(minispark INTERFACE $<BUILD_INTERFACE:LINKER:-rpath=${PROJECT_BINARY_DIR}/lib>)
target_compile_features(minispark INTERFACE cxx_std_20)
target_link_libraries(minispark INTERFACE ${MINISPARK_ALLOCATOR} minispark_driver)
