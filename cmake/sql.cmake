# SQL is built where Arrow is found: installed, or in the pyarrow wheel that deploy/build.sh puts
# into build/venv.
find_package(Parquet CONFIG QUIET)
file(GLOB MINISPARK_WHEEL_PARQUET CONFIGURE_DEPENDS
     ${PROJECT_BINARY_DIR}/venv/lib/python3*/site-packages/pyarrow/libparquet.so.*00)

add_library(minispark_arrow INTERFACE)
add_library(minispark_arrow_s3 INTERFACE)
target_link_libraries(minispark_arrow_s3 INTERFACE minispark_arrow)
if(Parquet_FOUND)
  find_package(ArrowS3 CONFIG QUIET)
  target_link_libraries(minispark_arrow INTERFACE Parquet::parquet_shared Arrow::arrow_shared)
  target_link_libraries(minispark_arrow_s3 INTERFACE $<TARGET_NAME_IF_EXISTS:ArrowS3::arrow_s3_shared>)
elseif(MINISPARK_WHEEL_PARQUET)
  cmake_path(GET MINISPARK_WHEEL_PARQUET PARENT_PATH wheel)
  string(REPLACE libparquet libarrow wheel_arrow ${MINISPARK_WHEEL_PARQUET})
  target_include_directories(minispark_arrow SYSTEM INTERFACE ${wheel}/include)
  target_link_libraries(minispark_arrow INTERFACE ${MINISPARK_WHEEL_PARQUET} ${wheel_arrow})
  string(REPLACE libparquet libarrow_s3 wheel_s3 ${MINISPARK_WHEEL_PARQUET})
  target_link_libraries(minispark_arrow_s3 INTERFACE ${wheel_s3})
else()
  message(STATUS "Arrow was not found, so SQL is left out")
  return()
endif()
set(MINISPARK_SQL ON)
pkg_check_modules(text_libraries REQUIRED IMPORTED_TARGET re2 libpcre2-8 icu-uc pugixml)
pkg_check_modules(murmurhash REQUIRED IMPORTED_TARGET libmurmurhash)

# Spark Connect's messages are made from the PySpark client in the same place.
file(GLOB MINISPARK_CONNECT CONFIGURE_DEPENDS
     ${PROJECT_BINARY_DIR}/venv/lib/python3*/site-packages/pyspark/sql/connect/proto/base_pb2.py)

# Declares the static library `name`, of all .cc files in and below the current folder.
function(minispark_sql_library name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
  add_library(${name} STATIC ${sources})
endfunction()
