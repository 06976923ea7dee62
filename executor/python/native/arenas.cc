#include "arenas.h"

#include <dlfcn.h>
#include <sys/mman.h>

#include <cstddef>
#include <cstdint>
#include <utility>

namespace minispark::python {
namespace {

constexpr size_t kHugePage = 2 << 20;

char* Map(size_t size) {
  void* data = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return data == MAP_FAILED ? nullptr : static_cast<char*>(data);
}

void* Allocate(void* /*context*/, size_t size) {
  static char* other_half = nullptr;
  if (size != kHugePage / 2) return Map(size);
  if (other_half != nullptr) return std::exchange(other_half, nullptr);
  char* const wide = Map(2 * kHugePage);
  if (wide == nullptr) return nullptr;
  const size_t lead = -reinterpret_cast<uintptr_t>(wide) % kHugePage;
  if (lead > 0) munmap(wide, lead);
  munmap(wide + lead + kHugePage, kHugePage - lead);
  madvise(wide + lead, kHugePage, MADV_HUGEPAGE);
  other_half = wide + lead + size;
  return wide + lead;
}

// As Python's own, so it also serves the arenas from before.
void Free(void* /*context*/, void* data, size_t size) { munmap(data, size); }

}  // namespace

void PutArenasOnHugePages() {
  // PyObjectArenaAllocator. It is public, but not in the stable interface, so it may be missing.
  struct Allocator {
    void* context = nullptr;
    void* (*allocate)(void*, size_t) = Allocate;
    void (*free)(void*, void*, size_t) = Free;
  } allocator;
  if (void* set = dlsym(RTLD_DEFAULT, "PyObject_SetArenaAllocator"))
    reinterpret_cast<void (*)(Allocator*)>(set)(&allocator);
}

}  // namespace minispark::python
