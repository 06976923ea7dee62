#pragma once

#include <absl/strings/str_format.h>

#include <string>

#include "common/ids.h"

namespace minispark {

// A random one, such as "3935a07c-416b-4344-8d97-2a38342ee2fc".
inline std::string NewUuid() {
  const uint64_t high = RandomId();
  const uint64_t low = RandomId();
  return absl::StrFormat("%08x-%04x-4%03x-8%03x-%012x", high >> 31, high >> 12 & 0xFFFF,
                         high & 0xFFF, low >> 48 & 0xFFF, low & 0xFFFF'FFFF'FFFF);
}

}  // namespace minispark
