set(generated_dir ${PROJECT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated_dir})
foreach(name cluster event_recap events execution files)
  list(APPEND protos ${CMAKE_CURRENT_SOURCE_DIR}/${name}.proto)
  list(APPEND sources ${generated_dir}/proto/${name}.pb.cc)
  list(APPEND headers ${generated_dir}/proto/${name}.pb.h)
endforeach()
add_custom_command(
  OUTPUT ${sources} ${headers}
  COMMAND protobuf::protoc --cpp_out=${generated_dir} -I${PROJECT_SOURCE_DIR} ${protos}
  DEPENDS ${protos})

add_library(minispark_proto STATIC ${sources})
target_include_directories(minispark_proto SYSTEM PUBLIC $<BUILD_INTERFACE:${generated_dir}>)
target_link_libraries(minispark_proto PUBLIC protobuf::libprotobuf)
