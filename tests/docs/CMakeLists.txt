# The manual's C++ blocks, as one job.
set(readme ${PROJECT_SOURCE_DIR}/README.md)
set(guide ${PROJECT_SOURCE_DIR}/docs/rdd.md)
add_custom_command(OUTPUT job.cc
  COMMAND ${CMAKE_COMMAND} -DREADME=${readme} -DGUIDE=${guide} -DOUTPUT=job.cc
          -P ${CMAKE_CURRENT_SOURCE_DIR}/extract.cmake
  DEPENDS ${readme} ${guide} extract.cmake job.cc.in
  VERBATIM)
add_executable(docs_job EXCLUDE_FROM_ALL ${CMAKE_CURRENT_BINARY_DIR}/job.cc)
target_link_libraries(docs_job PRIVATE minispark::minispark)
# The guide captures a constant to show how.
target_compile_options(docs_job PRIVATE $<$<CXX_COMPILER_ID:Clang>:-Wno-unused-lambda-capture>)
add_dependencies(docs_job minispark_cli)
add_dependencies(tests docs_job)

set(submit ${PROJECT_SOURCE_DIR}/tests/api/submit.sh $<TARGET_FILE:minispark_cli> 2
           $<TARGET_FILE:docs_job>)
add_test(NAME docs_guide COMMAND ${submit})
add_test(NAME docs_readme COMMAND ${submit} ${PROJECT_SOURCE_DIR}/LICENSE)
set_tests_properties(docs_readme PROPERTIES PASS_REGULAR_EXPRESSION "\nthe\t[0-9]+\n")
set_tests_properties(docs_guide docs_readme PROPERTIES TIMEOUT 60)
