# The Debian packages minispark and minispark-dev. Only they have the services, whose paths are fixed.
set(here ${CMAKE_CURRENT_LIST_DIR})
install(FILES ${here}/minispark-master.service ${here}/minispark-worker.service
        DESTINATION /lib/systemd/system COMPONENT services EXCLUDE_FROM_ALL)
install(FILES ${here}/defaults DESTINATION /etc/default RENAME minispark
        COMPONENT services EXCLUDE_FROM_ALL)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION share/doc/minispark-dev RENAME copyright
        COMPONENT development)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_PACKAGE_CONTACT "The minispark authors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Apache Spark's model as a C++ cluster runtime")
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_COMPONENTS_ALL development runtime services)
set(CPACK_COMPONENT_RUNTIME_GROUP main)
set(CPACK_COMPONENT_SERVICES_GROUP main)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)

set(CPACK_DEBIAN_MAIN_PACKAGE_NAME minispark)
set(CPACK_DEBIAN_MAIN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_MAIN_DESCRIPTION "The command, the master and worker services, SQL and Python.")
set(CPACK_DEBIAN_MAIN_PACKAGE_SHLIBDEPS ON)
# The last is linked by a module that the command holds within itself.
set(CPACK_DEBIAN_MAIN_PACKAGE_DEPENDS "adduser, ca-certificates, tzdata, libcpp-httplib0.11")
set(CPACK_DEBIAN_MAIN_PACKAGE_SUGGESTS "acl, minispark-dev, python3-venv")
set(CPACK_DEBIAN_MAIN_PACKAGE_CONTROL_EXTRA
    ${here}/conffiles ${here}/postinst ${here}/postrm ${here}/prerm)

set(CPACK_DEBIAN_DEVELOPMENT_PACKAGE_NAME minispark-dev)
set(CPACK_DEBIAN_DEVELOPMENT_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_DEVELOPMENT_DESCRIPTION "The headers and libraries for jobs in C++.")
string(JOIN ", " CPACK_DEBIAN_DEVELOPMENT_PACKAGE_DEPENDS "minispark (= ${PROJECT_VERSION})"
  cmake g++ make pkg-config protobuf-compiler-grpc libabsl-dev libboost1.81-dev libfast-float-dev
  libgrpc++-dev libhwy-dev libicu-dev liblz4-dev libmimalloc-dev libmurmurhash-dev libpcre2-dev
  libprotobuf-dev libpugixml-dev libre2-dev libspdlog-dev libssl-dev libxxhash-dev libzstd-dev
  zlib1g-dev)
include(CPack)
