add_dependencies(tests minispark_cli minispark_connect_server)
set(conformance ${PROJECT_SOURCE_DIR}/tests/conformance)
set(with_server ${conformance}/with_server.sh ${PROJECT_BINARY_DIR})

minispark_python_test(connect ${python} discover -p *_test.py)
add_test(NAME conformance
         COMMAND ${with_server} 2 run.py ${conformance}/dataframe ${conformance}/reported
                 ${conformance}/udf)
add_test(NAME conformance_doc_examples COMMAND ${with_server} 0 doc_examples.py sql -v)
set_tests_properties(connect conformance conformance_doc_examples PROPERTIES TIMEOUT 600)
