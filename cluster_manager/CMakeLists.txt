minispark_layer(
  allocation.cc
  app_files.cc
  applications.cc
  file_service.cc
  guarded_process.cc
  job_process.cc
  master.cc
  submissions.cc
  worker.cc)
target_link_libraries(minispark_cluster_manager PUBLIC minispark_common)
