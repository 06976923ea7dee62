minispark_sql_library(minispark_sql_driver)
target_link_libraries(minispark_sql_driver PUBLIC minispark_sql_executor minispark_driver)
# Planning is a small part of a query's time, and a large part of the build's.
target_compile_options(minispark_sql_driver PRIVATE $<$<CONFIG:Release>:-O1>)

# What a job links to use SQL and DataFrames.
add_library(minispark_sql INTERFACE)
add_library(minispark::sql ALIAS minispark_sql)
target_link_libraries(minispark_sql INTERFACE minispark::minispark minispark_sql_driver)
target_include_directories(minispark_sql INTERFACE include)
