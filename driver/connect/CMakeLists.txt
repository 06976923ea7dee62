set(generated ${PROJECT_BINARY_DIR}/generated)
set(descriptors ${generated}/connect.descriptors)
foreach(name spark/connect/base spark/connect/catalog spark/connect/commands spark/connect/common
             spark/connect/expressions spark/connect/relations spark/connect/types
             google/rpc/error_details google/rpc/status)
  list(APPEND protos ${name}.proto)
  list(APPEND sources ${generated}/${name}.pb.cc)
  list(APPEND headers ${generated}/${name}.pb.h)
endforeach()
add_custom_command(
  OUTPUT ${sources} ${headers}
  COMMAND ${MINISPARK_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/descriptors.py
          ${descriptors}
  COMMAND protobuf::protoc --descriptor_set_in=${descriptors} --cpp_out=${generated} ${protos}
  DEPENDS descriptors.py)

add_library(minispark_connect_messages STATIC ${sources})
target_link_libraries(minispark_connect_messages PUBLIC minispark_proto)
target_compile_options(minispark_connect_messages PRIVATE -O0 -w)

minispark_sql_library(minispark_connect)
target_link_libraries(minispark_connect
  PUBLIC minispark::sql
  PRIVATE minispark_connect_messages gRPC::grpc++ nlohmann_json::nlohmann_json ZLIB::ZLIB)
# It handles plans and hands on buffers, and never touches a row of a large result.
target_compile_options(minispark_connect PRIVATE $<$<CONFIG:Release>:-O1>)
