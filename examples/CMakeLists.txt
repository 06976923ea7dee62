foreach(name cogroup k_means log_report page_rank sort_lines tiny_tasks word_count)
  add_executable(${name} ${name}.cc)
  target_link_libraries(${name} PRIVATE minispark::minispark)
  target_compile_options(${name} PRIVATE ${MINISPARK_ROW_LOOP_OPTIONS})
endforeach()

if(MINISPARK_SQL)
  foreach(name join_strategy version_diff)
    add_executable(${name} ${name}.cc)
    target_link_libraries(${name} PRIVATE minispark::sql)
    # They have no row loop of their own.
    target_compile_options(${name} PRIVATE -O0)
  endforeach()
endif()
