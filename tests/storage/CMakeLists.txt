add_executable(storage_job EXCLUDE_FROM_ALL job.cc)
target_link_libraries(storage_job PRIVATE minispark::sql)
add_dependencies(tests storage_job minispark_cli minispark_connect_server minispark_hdfs
                 minispark_python_driver minispark_s3 minispark_sql_shell word_count)

# tests/run.sh installs the servers.
minispark_python_test(storage_hdfs ${delta_python} hdfs_test)
minispark_python_test(storage_s3 ${delta_python} s3_test)
set_tests_properties(storage_s3 PROPERTIES SKIP_REGULAR_EXPRESSION "OK \\(skipped=")
