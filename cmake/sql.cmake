# SQL is built where Arrow is found: installed, or in the pyarrow wheel of MINISPARK_PYTHON. Spark
# Connect's messages are made from the PySpark client of the same Python.
set(MINISPARK_PYTHON ${PROJECT_BINARY_DIR}/venv/bin/python CACHE FILEPATH
    "A Python with pyarrow and pyspark. deploy/build.sh makes the default one")
if(SKBUILD)
  set(MINISPARK_PYTHON ${Python3_EXECUTABLE})
endif()
file(GLOB reconfigure_once_made CONFIGURE_DEPENDS ${PROJECT_BINARY_DIR}/venv/installed)

# Sets `variable` to the package's folder, or to nothing.
function(minispark_find_python_package variable name)
  execute_process(
    COMMAND ${MINISPARK_PYTHON} -c
            "import importlib.util as u; print(*u.find_spec('${name}').submodule_search_locations)"
    OUTPUT_VARIABLE folder OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  set(${variable} ${folder} PARENT_SCOPE)
endfunction()

find_package(Parquet CONFIG QUIET)
if(NOT Parquet_FOUND)
  minispark_find_python_package(MINISPARK_PYARROW pyarrow)
endif()

add_library(minispark_arrow INTERFACE)
add_library(minispark_arrow_s3 INTERFACE)
target_link_libraries(minispark_arrow_s3 INTERFACE minispark_arrow)
if(Parquet_FOUND)
  find_package(ArrowS3 CONFIG QUIET)
  target_link_libraries(minispark_arrow INTERFACE Parquet::parquet_shared Arrow::arrow_shared)
  target_link_libraries(minispark_arrow_s3 INTERFACE $<TARGET_NAME_IF_EXISTS:ArrowS3::arrow_s3_shared>)
elseif(MINISPARK_PYARROW)
  foreach(name parquet arrow arrow_s3)
    file(GLOB ${name}_library ${MINISPARK_PYARROW}/lib${name}.so.*00)
  endforeach()
  target_include_directories(minispark_arrow SYSTEM INTERFACE
                             $<BUILD_INTERFACE:${MINISPARK_PYARROW}/include>)
  target_link_libraries(minispark_arrow INTERFACE $<BUILD_INTERFACE:${parquet_library}>
                                                  $<BUILD_INTERFACE:${arrow_library}>)
  target_link_libraries(minispark_arrow_s3 INTERFACE ${arrow_s3_library})
else()
  message(STATUS "Arrow was not found, so SQL is left out")
  return()
endif()
set(MINISPARK_SQL ON)
include(${CMAKE_CURRENT_LIST_DIR}/sql_dependencies.cmake)
minispark_find_python_package(MINISPARK_CONNECT pyspark)

# Declares the static library `name`, of all .cc files in and below the current folder.
function(minispark_sql_library name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
  add_library(${name} STATIC ${sources})
endfunction()
