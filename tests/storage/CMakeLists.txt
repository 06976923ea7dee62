add_executable(storage_job EXCLUDE_FROM_ALL job.cc)
target_link_libraries(storage_job PRIVATE minispark::sql)
add_dependencies(tests storage_job minispark_cli minispark_connect_server minispark_hdfs
                 minispark_python_driver minispark_s3 minispark_sql_shell word_count)

# tests/run.sh installs the servers, and deltalake in that venv.
foreach(storage hdfs s3)
  add_test(NAME storage_${storage}
           COMMAND ${PROJECT_BINARY_DIR}/delta-venv/bin/python -B -m unittest ${storage}_test
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(storage_${storage} PROPERTIES TIMEOUT 300 ENVIRONMENT
    "MINISPARK_BINARY_DIR=${PROJECT_BINARY_DIR};PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/support")
endforeach()
set_tests_properties(storage_s3 PROPERTIES SKIP_REGULAR_EXPRESSION "OK \\(skipped=")
