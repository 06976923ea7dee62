minispark_layer(
  allocation.cc
  app_files.cc
  executor_process.cc
  file_service.cc
  master.cc
  worker.cc)
target_link_libraries(minispark_cluster_manager PUBLIC minispark_common)
