# Puts the command on the PATH, with its manual and its completion.
file(CREATE_LINK ../${home}/bin/minispark ${CMAKE_CURRENT_BINARY_DIR}/minispark SYMBOLIC)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/minispark DESTINATION bin)

add_custom_command(OUTPUT minispark.1.gz
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/write_manual.sh $<TARGET_FILE:minispark_cli> minispark.1.gz
  DEPENDS minispark_cli write_manual.sh)
add_custom_target(minispark_manual ALL DEPENDS minispark.1.gz)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/minispark.1.gz DESTINATION share/man/man1)
install(FILES completion.bash DESTINATION share/bash-completion/completions RENAME minispark)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs ${PROJECT_SOURCE_DIR}/examples
        DESTINATION share/doc/minispark PATTERN CMakeLists.txt EXCLUDE PATTERN __pycache__ EXCLUDE)
install(FILES ${PROJECT_SOURCE_DIR}/README.md DESTINATION share/doc/minispark)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION share/doc/minispark RENAME copyright)
