minispark_sql_library(minispark_sql_executor)
target_link_libraries(minispark_sql_executor
  PUBLIC minispark_columnar minispark_python_executor
  PRIVATE minispark_arrow absl::flat_hash_map hwy::hwy_contrib OpenSSL::Crypto
          PkgConfig::text_libraries PkgConfig::murmurhash PkgConfig::xxhash ZLIB::ZLIB)
target_compile_options(minispark_sql_executor PRIVATE ${MINISPARK_ROW_LOOP_OPTIONS})
