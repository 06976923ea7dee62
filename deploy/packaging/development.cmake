# The libraries, their headers and what find_package(minispark) reads, in build/ and installed.
set(libraries minispark minispark_common minispark_driver minispark_executor minispark_proto)
if(MINISPARK_SQL)
  list(APPEND libraries minispark_arrow minispark_columnar minispark_python_executor minispark_sql
                        minispark_sql_driver minispark_sql_executor)
  set_target_properties(minispark_sql PROPERTIES EXPORT_NAME sql)
endif()
set(installed_libraries $<INSTALL_PREFIX>/${home}/lib)
target_link_options(minispark INTERFACE $<INSTALL_INTERFACE:LINKER:-rpath=${installed_libraries}>)
foreach(library ${parquet_library} ${arrow_library})
  cmake_path(GET library FILENAME name)
  set_property(TARGET minispark_arrow APPEND PROPERTY INTERFACE_LINK_LIBRARIES
               $<INSTALL_INTERFACE:${installed_libraries}/${name}>)
endforeach()
install(TARGETS ${libraries} EXPORT minispark DESTINATION ${home}/lib COMPONENT development
        INCLUDES DESTINATION include/minispark)

set(root ${PROJECT_SOURCE_DIR})
install(DIRECTORY ${root}/common ${root}/driver ${root}/executor ${PROJECT_BINARY_DIR}/generated/proto
        DESTINATION include/minispark COMPONENT development FILES_MATCHING PATTERN *.h
        REGEX "/(driver/(connect|include|python|sql/include)|python/native|storage/remote)$" EXCLUDE)
install(DIRECTORY ${root}/driver/include/ ${root}/driver/sql/include/
        DESTINATION include/minispark COMPONENT development)

include(CMakePackageConfigHelpers)
set(config ${PROJECT_BINARY_DIR}/cmake)
configure_file(minispark-config.cmake.in ${config}/minispark-config.cmake @ONLY)
write_basic_package_version_file(${config}/minispark-config-version.cmake
                                 COMPATIBILITY SameMinorVersion)
foreach(name dependencies sql_dependencies)
  configure_file(${root}/cmake/${name}.cmake ${config}/${name}.cmake COPYONLY)
endforeach()
install(DIRECTORY ${config} DESTINATION ${home} COMPONENT development PATTERN targets* EXCLUDE)
export(EXPORT minispark NAMESPACE minispark:: FILE ${config}/targets.cmake)
install(EXPORT minispark NAMESPACE minispark:: FILE targets.cmake DESTINATION ${home}/cmake
        COMPONENT development)
