add_library(delta_steps MODULE EXCLUDE_FROM_ALL steps.cc)
target_link_libraries(delta_steps PRIVATE ${CMAKE_DL_LIBS})
add_dependencies(tests delta_steps minispark_cli minispark_sql_shell version_diff)

# Runs these files' tests with the Python of a venv.
function(minispark_delta_test name venv)
  add_test(NAME ${name} COMMAND ${PROJECT_BINARY_DIR}/${venv}/bin/python -B -m unittest ${ARGN}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES TIMEOUT 300 ENVIRONMENT
    "MINISPARK_BINARY_DIR=${PROJECT_BINARY_DIR};PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/connect:${PROJECT_SOURCE_DIR}/tests/support")
endfunction()

# tests/run.sh installs deltalake there.
minispark_delta_test(delta delta-venv commits_test interop_test refusals_test statements_test)
if(MINISPARK_CONNECT)
  minispark_delta_test(delta_pyspark venv pyspark_test)
endif()
