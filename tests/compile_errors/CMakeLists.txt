# The control case: `tests` builds the job as it stands.
add_library(compile_errors_control OBJECT EXCLUDE_FROM_ALL unsafe_job.cc)
target_link_libraries(compile_errors_control PRIVATE minispark::minispark)
add_dependencies(tests compile_errors_control)

# With the macro `case` defined, the compiler must report an error that matches `message`.
function(minispark_compile_error case message)
  string(TOLOWER compile_error_${case} name)
  add_test(NAME ${name} COMMAND_EXPAND_LISTS
           COMMAND ${CMAKE_CXX_COMPILER} -std=gnu++20 -fsyntax-only -D${case}
                   "-I$<JOIN:$<TARGET_PROPERTY:compile_errors_control,INCLUDE_DIRECTORIES>,;-I>"
                   ${CMAKE_CURRENT_SOURCE_DIR}/unsafe_job.cc)
  set_tests_properties(${name} PROPERTIES
    PASS_REGULAR_EXPRESSION "error: static assertion failed[^\n]*${message}"
    ENVIRONMENT LC_ALL=C
    TIMEOUT 120)
endfunction()

foreach(capture REFERENCE POINTER STRING STRING_VIEW)
  minispark_compile_error(CAPTURE_${capture} "capture only plain values[^\n]*Bind[^\n]*Broadcast")
endforeach()
minispark_compile_error(UNSERIALIZABLE_ROW "cannot serialize this type[^\n]*minispark::Fields")
minispark_compile_error(WIDE_KEY "cannot serialize this type")
minispark_compile_error(WRONG_PARAMETER "Lines of text are std::string_view")
minispark_compile_error(NARROW_ZERO "cut down to the type of the zero")
