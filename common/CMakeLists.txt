minispark_layer(
  app_folder.cc
  cgroup.cc
  config.cc
  daemon_file.cc
  file.cc
  host.cc
  ids.cc
  installation.cc
  log_file.cc
  logging.cc
  process.cc
  python_home.cc
  rpc/address.cc
  rpc/blob_reader.cc
  rpc/chaos.cc
  rpc/client.cc
  rpc/credentials.cc
  rpc/daemon_call.cc
  rpc/event_loop.cc
  rpc/master_link.cc
  rpc/proof.cc
  rpc/server.cc
  rpc/stream.cc
  scratch_dir.cc
  serialization/bytes.cc
  serialization/hash.cc
  sha256.cc
  shipping.cc
  spark_settings.cc
  state_dir.cc
  status_line.cc
  storage/compression.cc
  storage/file_system.cc
  storage/local_file_system.cc
  storage/paths.cc
  storage/plugin_loader.cc
  units.cc
  unnamed_file.cc)
target_link_libraries(minispark_common
  PUBLIC minispark_proto absl::cleanup absl::statusor absl::str_format absl::strings absl::time
         Boost::headers spdlog::spdlog Threads::Threads
  PRIVATE absl::synchronization gRPC::grpc++ OpenSSL::Crypto PkgConfig::xxhash PkgConfig::zstd ZLIB::ZLIB
          ${CMAKE_DL_LIBS})

# A job and a storage plug-in must have been built from the same headers.
set(shared_headers storage/file_info.h storage/file_system.h storage/plugin.h storage/write_options.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${shared_headers})
set(digest "")
foreach(header ${shared_headers})
  file(READ ${header} text)
  string(SHA256 digest "${digest}${text}")
endforeach()
string(SUBSTRING ${digest} 0 8 digest)
set(storage_version MINISPARK_STORAGE_VERSION="${PROJECT_VERSION}+${digest}")
set(MINISPARK_STORAGE_VERSION ${storage_version} PARENT_SCOPE)
set_source_files_properties(storage/plugin_loader.cc PROPERTIES COMPILE_DEFINITIONS ${storage_version})
