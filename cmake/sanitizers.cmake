# Instruments every target. The presets in CMakePresets.json set this, and tests/sanitize.sh runs them.
set(MINISPARK_SANITIZE "" CACHE STRING "A list for -fsanitize=, such as address,undefined")
option(MINISPARK_FUZZ "Build tests/fuzz with libFuzzer" OFF)

if(MINISPARK_SANITIZE)
  add_compile_options(-fsanitize=${MINISPARK_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=${MINISPARK_SANITIZE})
  if(MINISPARK_SANITIZE STREQUAL "thread")
    # mold 1.10 exports these symbols all the same.
    add_link_options(-fuse-ld=gold -Wl,--version-script=${CMAKE_CURRENT_LIST_DIR}/tsan_symbols.map)
    # Tests of the suite `cluster`. This sanitizer itself dies of a stack overflow, before any
    # handler can tell of it. The others sort gigabytes to measure a peak that means nothing here.
    set(MINISPARK_LEFT_OUT "By/CrashTest.*/overflow:MemoryTest.*")
  endif()
  # A sanitizer brings its own malloc.
  set(MINISPARK_ALLOCATOR "")

  # An executor that a sanitizer stops is replaced, and its test may pass. So every process reports
  # to a file, and ctest fails at its end if there is one.
  set(reports ${PROJECT_BINARY_DIR}/reports)
  file(WRITE ${PROJECT_BINARY_DIR}/CTestCustom.cmake "
    set(CTEST_CUSTOM_PRE_TEST [[rm -rf \"${reports}\"]] [[mkdir \"${reports}\"]])
    set(CTEST_CUSTOM_POST_TEST [[\"${CMAKE_CURRENT_LIST_DIR}/show_reports.sh\" \"${reports}\"]])\n")
else()
  set(MINISPARK_ALLOCATOR mimalloc)
endif()
