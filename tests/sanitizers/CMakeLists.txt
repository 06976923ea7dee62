add_executable(planted_race EXCLUDE_FROM_ALL planted_race.cc)
target_link_libraries(planted_race PRIVATE minispark_common)

if(MINISPARK_SANITIZE STREQUAL "thread")
  add_dependencies(tests planted_race)
  add_test(NAME planted_race COMMAND planted_race)
  # Its report must not land among the real ones. The sanitizer reads both variables.
  set_tests_properties(planted_race PROPERTIES
    ENVIRONMENT_MODIFICATION "TSAN_OPTIONS=string_append::log_path=stderr;UBSAN_OPTIONS=unset:"
    PASS_REGULAR_EXPRESSION "SUMMARY: ThreadSanitizer: data race [^\n]*planted_race.cc")
endif()
