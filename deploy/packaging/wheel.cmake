# A wheel also holds every library that is not part of all Linux systems.
install(FILES ${PROJECT_SOURCE_DIR}/driver/python/_minispark_command.py DESTINATION ${home}/python)
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/minispark.pth "${home}/python\n")
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/minispark.pth DESTINATION .)

# The command holds this module within itself, so only what it links is wanted.
install(TARGETS minispark_http ${tracked} DESTINATION unused COMPONENT unused)
install(${tracked} DESTINATION ${home}/lib
        PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|dl|gcc_s|m|pthread|resolv|rt|stdc[+]+|z)[.]so"
                            "^lib(arrow|parquet)")
install(CODE "
  execute_process(COMMAND \"${CMAKE_CURRENT_SOURCE_DIR}/finish_libraries.sh\"
                          \"\${CMAKE_INSTALL_PREFIX}/${home}\" COMMAND_ERROR_IS_FATAL ANY)")
