add_dependencies(tests minispark_python_driver cogroup k_means log_report page_rank sort_lines
                 word_count)

minispark_python_test(python_submit ${python} submit_test)
# These two are jobs. The cluster's workers spill after a few thousand rows.
set(submit ${PROJECT_SOURCE_DIR}/tests/api/submit.sh $<TARGET_FILE:minispark_cli>)
add_test(NAME python_rdd
         COMMAND ${submit} 2 --conf spark.python.worker.memory=1m ${CMAKE_CURRENT_SOURCE_DIR}/rdd_test.py)
add_test(NAME python_frames COMMAND ${submit} 0 ${CMAKE_CURRENT_SOURCE_DIR}/frames_test.py)
add_test(NAME conformance_rdd_examples
         COMMAND ${python} -B ${PROJECT_SOURCE_DIR}/tests/conformance/doc_examples.py rdd -v)
set_tests_properties(python_rdd python_frames conformance_rdd_examples PROPERTIES
  TIMEOUT 300 ENVIRONMENT MINISPARK_BINARY_DIR=${PROJECT_BINARY_DIR})
set_property(TEST conformance_rdd_examples APPEND PROPERTY ENVIRONMENT
  MINISPARK_STATE_DIR=${CMAKE_CURRENT_BINARY_DIR}/state MINISPARK_MASTER=local[2])
