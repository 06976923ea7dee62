# The job that `minispark sql` becomes. It is a binary of its own so that `minispark` loads no Arrow.
pkg_check_modules(libedit IMPORTED_TARGET libedit)
if(NOT libedit_FOUND)
  message(STATUS "libedit was not found, so 'minispark sql' is left out")
  return()
endif()

add_executable(minispark_sql_shell line_editor.cc main.cc shell.cc statement_runner.cc)
target_link_libraries(minispark_sql_shell PRIVATE minispark::sql PkgConfig::libedit)
# The headers of its own layer, without that library.
target_include_directories(minispark_sql_shell PRIVATE ${PROJECT_BINARY_DIR}/layers/deploy)
target_compile_options(minispark_sql_shell PRIVATE -O0)
set_target_properties(minispark_sql_shell PROPERTIES
  OUTPUT_NAME minispark-sql
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
