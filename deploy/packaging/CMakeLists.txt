# An installation has the shape of build/, in one folder that may be moved: bin/, lib/, python/ and
# cmake/. The component `runtime` runs jobs, and `development` builds them.
if(SKBUILD)
  set(home minispark_home)
  set(tracked RUNTIME_DEPENDENCY_SET linked)
else()
  set(home lib/minispark)
endif()
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME runtime)

function(minispark_install_binaries destination)
  foreach(target ${ARGN})
    if(TARGET ${target})
      set_target_properties(${target} PROPERTIES INSTALL_RPATH $ORIGIN/../lib)
      install(TARGETS ${target} ${tracked} DESTINATION ${home}/${destination})
    endif()
  endforeach()
endfunction()
minispark_install_binaries(bin minispark_cli minispark_connect_server minispark_python_driver
                           minispark_sql_shell)
minispark_install_binaries(lib minispark_hdfs minispark_s3)
minispark_install_binaries(python minispark_python_extension)
if(MINISPARK_CONNECT)
  install(DIRECTORY ${PROJECT_SOURCE_DIR}/driver/python/minispark DESTINATION ${home}/python
          PATTERN __pycache__ EXCLUDE)
  install(FILES ${PROJECT_SOURCE_DIR}/driver/python/_minispark.pyi DESTINATION ${home}/python)
endif()

# The system has no Arrow.
if(MINISPARK_PYARROW)
  install(FILES ${arrow_library} ${arrow_s3_library} ${parquet_library} DESTINATION ${home}/lib)
  file(GLOB notices ${MINISPARK_PYARROW}-*.dist-info/licenses/*)
  install(FILES ${notices} DESTINATION ${home}/licenses/arrow)
endif()

if(SKBUILD)
  include(wheel.cmake)
else()
  include(command.cmake)
  include(development.cmake)
  include(debian/package.cmake)
endif()
