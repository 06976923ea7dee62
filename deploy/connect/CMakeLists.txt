# The job that `minispark connect start` runs.
add_executable(minispark_connect_server main.cc)
target_link_libraries(minispark_connect_server PRIVATE minispark_connect)
set_target_properties(minispark_connect_server PROPERTIES
  OUTPUT_NAME minispark-connect
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
