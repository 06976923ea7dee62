file(GLOB targets CONFIGURE_DEPENDS targets/*.cc)
add_library(fuzz_targets OBJECT EXCLUDE_FROM_ALL target.cc ${targets})
target_link_libraries(fuzz_targets PUBLIC minispark_tests minispark_driver PkgConfig::lz4)
if(MINISPARK_SQL)
  file(GLOB sql_targets CONFIGURE_DEPENDS targets/sql/*.cc)
  list(APPEND targets ${sql_targets})
  target_sources(fuzz_targets PRIVATE ${sql_targets})
  target_link_libraries(fuzz_targets PUBLIC minispark_sql_driver)
endif()

target_sources(unit_tests PRIVATE findings_test.cc mutation_test.cc)
target_link_libraries(unit_tests PRIVATE fuzz_targets)

# Every build compiles it, but only libFuzzer can link it.
add_library(fuzz_entry OBJECT EXCLUDE_FROM_ALL fuzzer.cc)
target_link_libraries(fuzz_entry PRIVATE minispark_tests)
add_dependencies(tests fuzz_entry)

if(MINISPARK_FUZZ)
  set(MINISPARK_FUZZ_SECONDS 60 CACHE STRING "How long ctest runs each fuzz target")
  # Only the decoders guide the search. The other files are as in `asan`, so ccache has them.
  target_compile_options(fuzz_targets PRIVATE -O1 -fsanitize=fuzzer-no-link)
  set(decoders common/logging.cc common/serialization/*.cc driver/event_log.cc
               executor/rdd/object_file.cc executor/shuffle/frame.cc executor/shuffle/record_sorter.cc)
  list(TRANSFORM decoders PREPEND ${PROJECT_SOURCE_DIR}/)
  file(GLOB decoders ${decoders})
  set_property(SOURCE ${decoders} ${PROJECT_BINARY_DIR}/generated/proto/events.pb.cc
               TARGET_DIRECTORY minispark_proto minispark_common minispark_executor minispark_driver
               APPEND PROPERTY COMPILE_OPTIONS -fsanitize=fuzzer-no-link)
  if(MINISPARK_SQL)
    set(formats ${PROJECT_SOURCE_DIR}/executor/sql/formats)
    file(GLOB readers ${formats}/csv/*.cc ${formats}/json/*.cc ${formats}/text_input.cc)
    file(GLOB parser ${PROJECT_SOURCE_DIR}/driver/sql/parser/*.cc)
    set_property(SOURCE ${readers} ${parser}
                        ${PROJECT_BINARY_DIR}/generated/driver/sql/parser/grammar.cc
                 TARGET_DIRECTORY minispark_sql_executor minispark_sql_driver
                 APPEND PROPERTY COMPILE_OPTIONS -fsanitize=fuzzer-no-link)
  endif()

  add_executable(fuzzer)
  target_link_libraries(fuzzer PRIVATE fuzz_entry fuzz_targets)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
  foreach(source ${targets})
    cmake_path(GET source STEM name)
    # No input is large enough to need much memory, whatever lengths it claims.
    add_test(NAME fuzz_${name}
             COMMAND fuzzer --${name} -max_total_time=${MINISPARK_FUZZ_SECONDS} -timeout=10
                     -malloc_limit_mb=64 -artifact_prefix=${name}- corpus/${name})
  endforeach()
endif()
