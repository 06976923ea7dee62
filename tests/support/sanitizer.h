#pragma once

#include <absl/base/config.h>

namespace minispark::test {

// A sanitizer makes a process several times as slow, and most of its memory is the sanitizer's own.
#if defined(ABSL_HAVE_ADDRESS_SANITIZER) || defined(ABSL_HAVE_THREAD_SANITIZER)
inline constexpr bool kIsSanitized = true;
#else
inline constexpr bool kIsSanitized = false;
#endif

}  // namespace minispark::test
