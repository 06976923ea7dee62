# Makes the job `name` of the C++ blocks of some pages, and tests it. The one block that is a whole
# program must print `expected` for the licence's text.
function(minispark_docs_test name library expected)
  list(TRANSFORM ARGN PREPEND ${PROJECT_SOURCE_DIR}/ OUTPUT_VARIABLE pages)
  add_custom_command(OUTPUT ${name}.cc
    COMMAND ${CMAKE_COMMAND} "-DPAGES=${pages}" -DOUTPUT=${name}.cc
            -P ${CMAKE_CURRENT_SOURCE_DIR}/extract.cmake
    DEPENDS ${pages} extract.cmake job.cc.in
    VERBATIM)
  add_executable(${name}_job EXCLUDE_FROM_ALL ${CMAKE_CURRENT_BINARY_DIR}/${name}.cc)
  target_link_libraries(${name}_job PRIVATE ${library})
  # The guide captures a constant to show how.
  target_compile_options(${name}_job PRIVATE $<$<CXX_COMPILER_ID:Clang>:-Wno-unused-lambda-capture>)
  add_dependencies(${name}_job minispark_cli)
  add_dependencies(tests ${name}_job)

  set(submit ${PROJECT_SOURCE_DIR}/tests/api/submit.sh $<TARGET_FILE:minispark_cli> 2
             $<TARGET_FILE:${name}_job>)
  add_test(NAME ${name}_guide COMMAND ${submit})
  add_test(NAME ${name}_program COMMAND ${submit} ${PROJECT_SOURCE_DIR}/LICENSE)
  set_tests_properties(${name}_program PROPERTIES PASS_REGULAR_EXPRESSION "${expected}")
  set_tests_properties(${name}_guide ${name}_program PROPERTIES TIMEOUT 60)
endfunction()

add_test(NAME docs_paths COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/named_paths.py)
minispark_docs_test(docs minispark::minispark "\nthe\t[0-9]+\n" README.md docs/rdd.md)
if(MINISPARK_SQL)
  minispark_docs_test(docs_sql minispark::sql " the[|] +[0-9]+[|]" docs/sql.md)
endif()
if(TARGET minispark_sql_shell)
  add_test(NAME docs_functions
           COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/functions_page.py $<TARGET_FILE:minispark_cli>
                   --check)
endif()
