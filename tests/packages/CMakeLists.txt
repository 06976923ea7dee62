# The other packages take too long for every run: see run.sh.
add_test(NAME installed COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/prefix_test.sh ${PROJECT_BINARY_DIR})
set_tests_properties(installed PROPERTIES TIMEOUT 300)
