# What the libraries link. A project that uses the installed ones reads this file too.
find_package(Threads REQUIRED)
find_package(absl CONFIG REQUIRED)
find_package(Protobuf REQUIRED)
find_package(gRPC CONFIG REQUIRED)
find_package(spdlog CONFIG REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(ZLIB REQUIRED)
find_package(hwy CONFIG REQUIRED)
find_package(mimalloc CONFIG REQUIRED)
find_package(Boost 1.81 CONFIG REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(lz4 REQUIRED IMPORTED_TARGET liblz4)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)

# GCC ships libbacktrace beside its own headers, where Clang's tools do not look by themselves.
execute_process(COMMAND gcc -print-file-name=include
                OUTPUT_VARIABLE gcc_headers OUTPUT_STRIP_TRAILING_WHITESPACE)
find_path(LIBBACKTRACE_HEADERS backtrace.h HINTS ${gcc_headers} REQUIRED)
add_library(libbacktrace INTERFACE IMPORTED)
target_compile_options(libbacktrace INTERFACE -idirafter${LIBBACKTRACE_HEADERS})
target_link_libraries(libbacktrace INTERFACE backtrace)
