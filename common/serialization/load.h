#pragma once

#include <cstring>

namespace minispark {

// `bytes` need not be aligned.
template <class T>
T LoadAs(const void* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

}  // namespace minispark
