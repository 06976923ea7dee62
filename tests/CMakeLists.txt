add_subdirectory(bench)

find_package(GTest CONFIG REQUIRED)

# Tests spend longer in the compiler than running.
add_compile_options(-O0)

# What the test binaries share. As a layer, it also makes "tests/..." includes work.
minispark_layer(support/files.cc support/text.cc)
set_target_properties(minispark_tests PROPERTIES EXCLUDE_FROM_ALL ON)
target_link_libraries(minispark_tests PUBLIC minispark_common GTest::gmock)

add_custom_target(tests)

# Makes the binary `name`, which the target `tests` builds, from all of the folders' .cc files.
function(minispark_test_binary name)
  list(TRANSFORM ARGN APPEND /*.cc OUTPUT_VARIABLE patterns)
  file(GLOB sources CONFIGURE_DEPENDS ${patterns})
  add_executable(${name} EXCLUDE_FROM_ALL ${sources})
  add_dependencies(tests ${name})
endfunction()

minispark_test_binary(unit_tests cluster_manager common driver executor)
target_link_libraries(unit_tests PRIVATE
  minispark_tests minispark_cluster_manager minispark_driver GTest::gmock_main)
target_compile_definitions(unit_tests PRIVATE MINISPARK_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
add_test(NAME unit COMMAND unit_tests --gtest_brief=1)
set_tests_properties(unit PROPERTIES TIMEOUT 120)

minispark_test_binary(inspect_tests inspect)
target_link_libraries(inspect_tests PRIVATE
  minispark_tests minispark_deploy nlohmann_json::nlohmann_json GTest::gmock_main)
target_compile_definitions(inspect_tests PRIVATE MINISPARK_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
add_test(NAME inspect COMMAND inspect_tests --gtest_brief=1)
set_tests_properties(inspect PROPERTIES TIMEOUT 120)

# A job whose driver runs the tests. Every shape of cluster must give the same answers.
minispark_test_binary(api_tests api)
target_link_libraries(api_tests PRIVATE minispark::minispark minispark_tests)
add_dependencies(api_tests minispark_cli)
set_source_files_properties(api/object_file_test.cc PROPERTIES
  COMPILE_DEFINITIONS MINISPARK_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

function(minispark_api_shape name workers)
  if(MINISPARK_SANITIZE)
    # A worker counts the sanitizer's memory against the executor.
    list(APPEND ARGN --conf spark.executor.memoryOverhead=4g)
  endif()
  add_test(NAME api_${name}
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/api/submit.sh $<TARGET_FILE:minispark_cli> ${workers}
                   --conf spark.driver.maxResultSize=100m
                   ${ARGN} $<TARGET_FILE:api_tests> --gtest_brief=1)
  set_tests_properties(api_${name} PROPERTIES TIMEOUT 300)
endfunction()

minispark_api_shape(local_1 0 --master "local[1]")
minispark_api_shape(local_3 0 --master "local[3]")
minispark_api_shape(cluster 2)
minispark_api_shape(cluster_remote_spilling 2 --executor-memory 16m
                    --conf spark.shuffle.readHostLocalDisk=false --conf spark.shuffle.compress=true)

# Real processes, driven through the minispark command.
add_library(cluster_harness STATIC EXCLUDE_FROM_ALL
  cluster/harness/cluster.cc
  cluster/harness/process.cc
  cluster/harness/web_ui.cc)
target_link_libraries(cluster_harness PRIVATE PkgConfig::httplib OpenSSL::SSL)
target_link_libraries(cluster_harness PUBLIC minispark_tests nlohmann_json::nlohmann_json)
target_compile_definitions(cluster_harness PUBLIC
  MINISPARK_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
  MINISPARK_BINARY_DIR="${PROJECT_BINARY_DIR}")

minispark_test_binary(scenarios cluster/job faults/job)
target_link_libraries(scenarios PRIVATE minispark::minispark minispark_tests)
set_source_files_properties(cluster/job/crashes.cc PROPERTIES COMPILE_OPTIONS "-g1;-O1")
# See faults/job/system_calls.h.
target_link_options(scenarios PRIVATE LINKER:--wrap=close,--wrap=mkdir,--wrap=rename,--wrap=write)

minispark_test_binary(cluster_tests cluster)
target_link_libraries(cluster_tests PRIVATE cluster_harness GTest::gmock_main)
add_dependencies(cluster_tests minispark_cli scenarios bench_memory
                 cogroup k_means log_report page_rank sort_lines tiny_tasks word_count)
add_test(NAME cluster COMMAND cluster_tests --gtest_brief=1 --gtest_filter=-${MINISPARK_LEFT_OUT})
set_tests_properties(cluster PROPERTIES TIMEOUT 300)

# One suite for each row of the fault matrix in docs/reliability.md.
minispark_test_binary(fault_tests faults)
target_link_libraries(fault_tests PRIVATE cluster_harness gRPC::grpc++ GTest::gmock_main)
add_dependencies(fault_tests minispark_cli scenarios tiny_tasks word_count)
add_test(NAME faults COMMAND fault_tests --gtest_brief=1 --gtest_filter=-*.Slow*)
set_tests_properties(faults PROPERTIES TIMEOUT 600)

# The web UI in Chromium. Debian's own Python has Selenium.
add_test(NAME browser COMMAND /usr/bin/python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/ui/browser_test.py)
set_tests_properties(browser PROPERTIES
  TIMEOUT 300 ENVIRONMENT MINISPARK_BINARY_DIR=${PROJECT_BINARY_DIR})

if(MINISPARK_SANITIZE)
  get_directory_property(suites TESTS)
  set_tests_properties(${suites} PROPERTIES TIMEOUT 7200)
endif()

# Runs the tests of Python modules in the current folder.
function(minispark_python_test name python)
  add_test(NAME ${name} COMMAND ${python} -B -m unittest ${ARGN}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set(tests ${PROJECT_SOURCE_DIR}/tests)
  set_tests_properties(${name} PROPERTIES TIMEOUT 300 ENVIRONMENT
    "MINISPARK_BINARY_DIR=${PROJECT_BINARY_DIR};PYTHONPATH=${tests}/connect:${tests}/support")
endfunction()
set(python ${PROJECT_BINARY_DIR}/venv/bin/python)
# tests/run.sh installs deltalake there.
set(delta_python ${PROJECT_BINARY_DIR}/delta-venv/bin/python)

add_subdirectory(compile_errors)
add_subdirectory(docs)
if(MINISPARK_SQL)
  add_subdirectory(sql)
endif()
if(MINISPARK_CONNECT)
  add_subdirectory(connect)
  add_subdirectory(packages)
  add_subdirectory(python)
endif()
if(TARGET minispark_sql_shell)
  add_subdirectory(delta)
endif()
if(TARGET minispark_sql_shell AND MINISPARK_CONNECT)
  add_subdirectory(storage)
endif()
add_subdirectory(fuzz)
add_subdirectory(sanitizers)
