#include "executor/rdd/function.h"

#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <filesystem>

#include "common/error.h"

namespace minispark::internal {
namespace {

// Without its folder, which may differ between hosts. The program's own is empty.
std::string NameOf(const link_map& module) {
  return std::filesystem::path(module.l_name).filename();
}

}  // namespace

void WriteCodeAddress(ByteWriter& out, const void* address) {
  Dl_info info;
  link_map* module = nullptr;
  if (dladdr1(address, &info, reinterpret_cast<void**>(&module), RTLD_DL_LINKMAP) == 0) {
    throw Error("A function pointer is null, or leads to no code of this program.");
  }
  out.PutText(NameOf(*module));
  out.Put(reinterpret_cast<uintptr_t>(address) - module->l_addr);
}

void* ReadCodeAddress(ByteReader& in) {
  const std::string name(in.GetText());
  const auto offset = in.Get<uintptr_t>();
  for (const link_map* module = _r_debug.r_map; module != nullptr; module = module->l_next) {
    if (NameOf(*module) == name) return std::bit_cast<void*>(module->l_addr + offset);
  }
  throw PermanentError("A function lives in " + name + ", which the executor has not loaded.");
}

void RefuseAddresses(std::string_view bytes) {
  // Smaller numbers are far more often counts than addresses.
  constexpr uintptr_t kLowestAddress = uintptr_t{1} << 32;
  for (ByteReader in(bytes); in.remaining() >= sizeof(uintptr_t);) {
    const auto word = in.Get<uintptr_t>();
    unsigned char resident = 0;
    if (word >= kLowestAddress &&
        mincore(std::bit_cast<void*>(word - word % getpagesize()), 1, &resident) == 0) {
      throw Error(
          "A function captures an address in the driver's memory, such as an array of pointers or "
          "of std::string_view. Pass the values with minispark::Bind(function, value), or share "
          "them with sc.Broadcast(value).");
    }
  }
}

}  // namespace minispark::internal
