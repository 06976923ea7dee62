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
  add_test(NAME sql_command
           COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/command_test.py ${PROJECT_BINARY_DIR})
  add_test(NAME sql_memory
           COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/memory_test.py ${PROJECT_BINARY_DIR})
  # tests/run.sh installs DuckDB there.
  add_test(NAME sql_differential
           COMMAND ${PROJECT_BINARY_DIR}/duckdb-venv/bin/python -B
                   ${CMAKE_CURRENT_SOURCE_DIR}/differential/compare.py $<TARGET_FILE:minispark_cli>)
  set_tests_properties(sql_command sql_memory sql_differential PROPERTIES TIMEOUT 300)
  if(MINISPARK_PYARROW)
    add_test(NAME sql_pyarrow
             COMMAND ${PROJECT_BINARY_DIR}/venv/bin/python ${CMAKE_CURRENT_SOURCE_DIR}/pyarrow_test.py
                     ${PROJECT_BINARY_DIR})
    set_tests_properties(sql_pyarrow PROPERTIES TIMEOUT 120)
  endif()
endif()
