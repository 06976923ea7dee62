add_library(minispark_python_executor STATIC channel.cc kernels.cc run.cc workers.cc)
target_link_libraries(minispark_python_executor PUBLIC minispark_executor)
