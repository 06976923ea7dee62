add_library(delta_steps MODULE EXCLUDE_FROM_ALL steps.cc)
target_link_libraries(delta_steps PRIVATE ${CMAKE_DL_LIBS})
add_dependencies(tests delta_steps minispark_cli minispark_sql_shell version_diff)

minispark_python_test(delta ${delta_python} commits_test interop_test refusals_test statements_test)
if(MINISPARK_CONNECT)
  minispark_python_test(delta_pyspark ${python} pyspark_test)
endif()
