minispark_sql_library(minispark_sql_driver)
target_link_libraries(minispark_sql_driver PUBLIC minispark_sql_executor minispark_driver)
# Planning is a small part of a query's time, and a large part of the build's.
target_compile_options(minispark_sql_driver PRIVATE $<$<CONFIG:Release>:-O1>)

find_package(BISON 3.8 REQUIRED)
set(grammar ${PROJECT_BINARY_DIR}/generated/driver/sql/parser/grammar)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/generated/driver/sql/parser)
# Without line directives, checkouts in different folders share ccache's entries.
bison_target(grammar parser/grammar.yy ${grammar}.cc DEFINES_FILE ${grammar}.h
             COMPILE_FLAGS --no-lines)
if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  # Bison counts errors in a variable that nothing reads.
  set_source_files_properties(${grammar}.cc PROPERTIES COMPILE_OPTIONS -Wno-unused-but-set-variable)
endif()
target_sources(minispark_sql_driver PRIVATE ${BISON_grammar_OUTPUTS})
target_include_directories(minispark_sql_driver SYSTEM PRIVATE ${PROJECT_BINARY_DIR}/generated)
# With a target of its own, generating it does not wait for the libraries that the driver links.
add_custom_target(minispark_sql_grammar DEPENDS ${BISON_grammar_OUTPUTS})
add_dependencies(minispark_sql_driver minispark_sql_grammar)

# What a job links to use SQL and DataFrames.
add_library(minispark_sql INTERFACE)
add_library(minispark::sql ALIAS minispark_sql)
target_link_libraries(minispark_sql INTERFACE minispark::minispark minispark_sql_driver)
target_include_directories(minispark_sql INTERFACE
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
