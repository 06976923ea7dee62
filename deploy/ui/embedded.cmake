# Builds files into minispark_deploy: those under web/, the HTTP server, and the starter project's job.

# Loading cpp-httplib initializes OpenSSL, which would add a seventh to the start of every command.
# So the server is a module that only `minispark ui` loads.
add_library(minispark_http MODULE ui/httplib_server.cc)
target_include_directories(minispark_http PRIVATE ${PROJECT_BINARY_DIR}/layers/deploy)
target_link_libraries(minispark_http PRIVATE PkgConfig::httplib OpenSSL::SSL)

set(web_dir ${CMAKE_CURRENT_LIST_DIR}/web)
file(GLOB_RECURSE paths CONFIGURE_DEPENDS ${web_dir}/*)
list(APPEND paths ${CMAKE_CURRENT_BINARY_DIR}/libminispark_http.so
                  ${PROJECT_SOURCE_DIR}/examples/word_count.cc)
foreach(path IN LISTS paths)
  string(REPLACE ${web_dir} "" name ${path})
  if(name STREQUAL path)
    cmake_path(GET path FILENAME name)
  endif()
  string(MAKE_C_IDENTIFIER ${name} symbol)
  string(APPEND DEFINITIONS "EMBED(${symbol}, \"${path}\")\n")
  string(APPEND ENTRIES "    {\"${name}\", {minispark${symbol}, minispark${symbol}_end}},\n")
endforeach()
configure_file(ui/embedded.cc.in embedded.cc @ONLY)
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/embedded.cc PROPERTIES
  OBJECT_DEPENDS "${paths}")
target_sources(minispark_deploy PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/embedded.cc)
add_dependencies(minispark_deploy minispark_http)
