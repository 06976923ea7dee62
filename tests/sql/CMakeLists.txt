minispark_test_binary(sql_unit_tests unit)
target_link_libraries(sql_unit_tests PRIVATE minispark_tests minispark_sql_driver GTest::gmock_main)
add_test(NAME sql_unit COMMAND sql_unit_tests --gtest_brief=1)
set_tests_properties(sql_unit PROPERTIES TIMEOUT 120)
