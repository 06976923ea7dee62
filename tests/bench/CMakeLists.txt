add_executable(bench_generate EXCLUDE_FROM_ALL generate.cc)

add_executable(bench_floor EXCLUDE_FROM_ALL bare.cc)
target_compile_options(bench_floor PRIVATE -O3 -march=native -fopenmp-simd)
target_link_libraries(bench_floor PRIVATE absl::flat_hash_map)

add_executable(bench_memory EXCLUDE_FROM_ALL memory.cc)
add_executable(bench_operations EXCLUDE_FROM_ALL
  operations/actions.cc
  operations/joins.cc
  operations/main.cc
  operations/narrow.cc
  operations/shapes.cc
  operations/shuffles.cc
  operations/storage.cc)
foreach(job bench_memory bench_operations)
  target_link_libraries(${job} PRIVATE minispark::minispark)
  target_include_directories(${job} PRIVATE ${PROJECT_BINARY_DIR}/layers/tests)
  target_compile_options(${job} PRIVATE ${MINISPARK_ROW_LOOP_OPTIONS})
endforeach()

if(MINISPARK_SQL)
  add_executable(bench_frames EXCLUDE_FROM_ALL matrix/frames.cc)
  target_link_libraries(bench_frames PRIVATE minispark::sql)
  set_target_properties(bench_frames PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bench")
endif()

set_target_properties(bench_generate bench_floor bench_memory bench_operations
                      PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bench")
