# The plug-ins in build/lib. Jobs load them on first use, and link none of their libraries.
pkg_check_modules(remote_libraries REQUIRED IMPORTED_TARGET libcurl pugixml)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

add_library(minispark_remote_storage STATIC
  ../paths.cc
  ../../cgroup.cc
  ../../host.cc
  ../../ids.cc
  ../../units.cc
  buffered_output.cc
  hadoop_config.cc
  http.cc
  remote_file_system.cc
  remote_input.cc)
target_include_directories(minispark_remote_storage PUBLIC ${PROJECT_BINARY_DIR}/layers/common)
target_link_libraries(minispark_remote_storage PUBLIC
  absl::cleanup absl::statusor absl::str_format absl::strings absl::time
  PkgConfig::remote_libraries Threads::Threads)

# The first source defines the plug-in's entry.
function(minispark_storage_plugin name entry)
  add_library(minispark_${name} MODULE ${entry} ${ARGN})
  target_link_libraries(minispark_${name} PRIVATE minispark_remote_storage)
  if(NOT MINISPARK_SANITIZE)
    # A job exports nothing, so what is missing here would fail only when the plug-in is loaded.
    target_link_options(minispark_${name} PRIVATE LINKER:--no-undefined)
  endif()
  set_source_files_properties(${entry} PROPERTIES COMPILE_DEFINITIONS ${MINISPARK_STORAGE_VERSION})
endfunction()

minispark_storage_plugin(hdfs hdfs_file_system.cc name_nodes.cc webhdfs.cc)
target_link_libraries(minispark_hdfs PRIVATE nlohmann_json::nlohmann_json)

# Arrow's S3 client can neither write conditionally nor leave an upload pending, so it serves only
# to find credentials.
minispark_storage_plugin(s3 s3_file_system.cc aws_credentials.cc s3_bucket.cc s3_client.cc
                         s3_settings.cc s3_staging.cc s3_upload.cc)
target_link_libraries(minispark_s3 PRIVATE minispark_arrow_s3 OpenSSL::Crypto PkgConfig::xxhash)
