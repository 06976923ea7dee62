set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
# The runtime gains nothing from -O3 but build time. Targets with row loops ask for it themselves.
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(MINISPARK_ROW_LOOP_OPTIONS $<$<CONFIG:Release>:-O3>)

add_compile_options(-Wall -Wextra)
# A newer compiler's warning must not stop somebody else's build.
if(MINISPARK_WERROR OR (PROJECT_IS_TOP_LEVEL AND NOT SKBUILD))
  add_compile_options(-Werror)
endif()
add_compile_options(-Wno-missing-field-initializers -Wno-sign-compare)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # GCC 12 raises these inside std::string and std::variant for correct code.
  add_compile_options(-Wno-restrict -Wno-maybe-uninitialized)
else()
  # Clang raises this inside libstdc++ 12's std::stable_sort.
  add_compile_options(-Wno-deprecated-declarations)
endif()
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64")
  add_compile_options(-march=x86-64-v2)
else()
  # What x86-64-v2 gives unasked, and Java's results depend on: signed bytes, and no fused
  # multiply-add.
  add_compile_options(-fsigned-char -ffp-contract=off)
endif()
add_link_options(-Wl,--as-needed)
if(SKBUILD)
  # An RPATH also serves the libraries that the wheel's libraries need, as a RUNPATH does not.
  add_link_options(-Wl,--disable-new-dtags)
endif()

find_program(CCACHE ccache)
if(CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE})
endif()
find_program(MOLD mold)
if(MOLD)
  add_link_options(-fuse-ld=mold)
endif()
