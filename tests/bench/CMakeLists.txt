add_executable(bench_generate EXCLUDE_FROM_ALL generate.cc)

add_executable(bench_floor EXCLUDE_FROM_ALL bare.cc)
target_compile_options(bench_floor PRIVATE -O3 -march=native -fopenmp-simd)
target_link_libraries(bench_floor PRIVATE absl::flat_hash_map)

set_target_properties(bench_generate bench_floor
                      PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bench")
