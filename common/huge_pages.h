#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <cstdint>

namespace minispark {

// For heap memory that is about to be filled. Touching it for the first time in small pages costs
// several times as much as the copying.
inline void AdviseHugePages(const void* data, size_t size) {
  constexpr size_t kHugePage = 2 << 20;
  if (size < 4 * kHugePage) return;
  const size_t lead = -reinterpret_cast<uintptr_t>(data) % kHugePage;
  madvise(const_cast<char*>(static_cast<const char*>(data)) + lead,
          (size - lead) / kHugePage * kHugePage, MADV_HUGEPAGE);
}

}  // namespace minispark
