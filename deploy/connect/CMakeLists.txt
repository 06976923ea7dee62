# The job that `minispark connect start` runs, and the one behind a Python SparkContext.
add_executable(minispark_connect_server main.cc)
target_link_libraries(minispark_connect_server PRIVATE minispark_connect)
set_target_properties(minispark_connect_server PROPERTIES
  OUTPUT_NAME minispark-connect
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

add_executable(minispark_python_driver python_main.cc)
target_link_libraries(minispark_python_driver PRIVATE minispark_connect)
set_target_properties(minispark_python_driver PROPERTIES
  OUTPUT_NAME minispark-python-driver
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
add_dependencies(minispark_connect_server minispark_python_extension)
add_dependencies(minispark_python_driver minispark_python_extension)
