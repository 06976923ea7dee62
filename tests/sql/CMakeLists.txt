minispark_test_binary(sql_unit_tests unit)
target_link_libraries(sql_unit_tests PRIVATE minispark_tests minispark_sql_driver minispark_arrow
  GTest::gmock_main)
add_test(NAME sql_unit COMMAND sql_unit_tests --gtest_brief=1)
set_tests_properties(sql_unit PROPERTIES TIMEOUT 120)

# A job that runs cases/*.sql. Every shape must give the same answers.
minispark_test_binary(sql_tests runner)
target_link_libraries(sql_tests PRIVATE minispark::sql minispark_tests)
target_compile_definitions(sql_tests PRIVATE MINISPARK_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

# The arguments after `workers` are those of `minispark submit`.
function(minispark_sql_shape name workers)
  add_test(NAME sql_${name}
           COMMAND ${PROJECT_SOURCE_DIR}/tests/api/submit.sh $<TARGET_FILE:minispark_cli> ${workers}
                   ${ARGN})
  set_tests_properties(sql_${name} PROPERTIES TIMEOUT 600)
endfunction()

add_dependencies(tests minispark_cli)
minispark_sql_shape(embedded 0 --master "local[2]" $<TARGET_FILE:sql_tests>)
minispark_sql_shape(tiny_vectors 0 --master "local[3]" --conf spark.sql.batchRows=2
                    --conf spark.sql.adaptive.singleTaskRows=0
                    $<TARGET_FILE:sql_tests>)
minispark_sql_shape(cluster 2 --executor-memory 16m --conf spark.sql.autoBroadcastJoinThreshold=-1
                    --conf spark.sql.adaptive.singleTaskRows=0
                    $<TARGET_FILE:sql_tests>)

minispark_test_binary(dataframe_tests api)
target_sources(dataframe_tests PRIVATE ../api/fixture.cc)
target_link_libraries(dataframe_tests PRIVATE minispark::sql minispark_tests)
target_compile_definitions(dataframe_tests PRIVATE MINISPARK_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
minispark_sql_shape(dataframes 2 $<TARGET_FILE:dataframe_tests> --gtest_brief=1)

if(TARGET minispark_sql_shell)
  add_dependencies(tests minispark_sql_shell join_strategy version_diff)
  minispark_python_test(sql_command python3 command_test)
  minispark_python_test(sql_memory python3 memory_test)
  # tests/run.sh installs DuckDB there.
  add_test(NAME sql_differential
           COMMAND ${PROJECT_BINARY_DIR}/duckdb-venv/bin/python -B
                   ${CMAKE_CURRENT_SOURCE_DIR}/differential/compare.py $<TARGET_FILE:minispark_cli>)
  set_tests_properties(sql_differential PROPERTIES TIMEOUT 300)
  if(MINISPARK_PYARROW)
    minispark_python_test(sql_pyarrow ${python} pyarrow_test)
  endif()
endif()
