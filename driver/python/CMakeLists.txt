# The RDD service and Python's UDFs are parts of the Connect server's library.
target_sources(minispark_connect PRIVATE ${CMAKE_CURRENT_SOURCE_DIR}/environment.cc
                                         ${CMAKE_CURRENT_SOURCE_DIR}/rdd_service.cc)

# build/python holds the package and its extension, and build/venv finds it there.
set(package_dir ${PROJECT_BINARY_DIR}/python)
file(MAKE_DIRECTORY ${package_dir})
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/minispark ${package_dir}/minispark SYMBOLIC)
file(GLOB site_packages ${PROJECT_BINARY_DIR}/venv/lib/python3*/site-packages)
if(site_packages)
  file(WRITE ${site_packages}/minispark.pth "../../../../python\n")
endif()

set(Python3_EXECUTABLE ${MINISPARK_PYTHON})
find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
Python3_add_library(minispark_python_extension MODULE
                    ${PROJECT_SOURCE_DIR}/common/serialization/hash.cc
                    ${PROJECT_SOURCE_DIR}/executor/python/native/module.cc
                    ${PROJECT_SOURCE_DIR}/executor/python/native/order.cc
                    ${PROJECT_SOURCE_DIR}/executor/python/native/table.cc)
target_include_directories(minispark_python_extension PRIVATE ${PROJECT_BINARY_DIR}/layers/common)
target_compile_options(minispark_python_extension PRIVATE -fvisibility=hidden -fno-plt
                                                          -ffunction-sections)
# That leaves out what of hash.cc needs a library.
target_link_options(minispark_python_extension PRIVATE LINKER:--gc-sections)
set_target_properties(minispark_python_extension PROPERTIES
  OUTPUT_NAME _minispark.abi3
  LIBRARY_OUTPUT_DIRECTORY ${package_dir})
