minispark_layer(
  app_folder.cc
  config.cc
  daemon_file.cc
  file.cc
  host.cc
  ids.cc
  log_file.cc
  logging.cc
  process.cc
  python_home.cc
  rpc/address.cc
  rpc/blob_reader.cc
  rpc/chaos.cc
  rpc/client.cc
  rpc/credentials.cc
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
  units.cc)
target_link_libraries(minispark_common
  PUBLIC minispark_proto absl::cleanup absl::statusor absl::str_format absl::strings absl::time
         Boost::headers spdlog::spdlog Threads::Threads
  PRIVATE absl::synchronization gRPC::grpc++ OpenSSL::Crypto PkgConfig::xxhash PkgConfig::zstd ZLIB::ZLIB)
