# Declares the current folder as one layer, the static library minispark_<folder>.
#
# The source root is on no include path. Each layer exports a folder that holds only a link to
# itself, so an include of a layer that is not linked does not compile.
function(minispark_layer)
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME layer)
  set(include_dir ${PROJECT_BINARY_DIR}/layers/${layer})
  file(MAKE_DIRECTORY ${include_dir})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${include_dir}/${layer} SYMBOLIC)
  add_library(minispark_${layer} STATIC ${ARGN})
  target_include_directories(minispark_${layer} PUBLIC $<BUILD_INTERFACE:${include_dir}>)
endfunction()
