#include "common/serialization/hash.h"

#include <xxhash.h>
#ifdef __x86_64__
// Makes XXH3 choose its vector width at run time.
#include <xxh_x86dispatch.h>
#endif

namespace minispark {

uint64_t Checksum(std::string_view bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

internal::ShortText internal::ShortText::CopyOf(std::string_view text) {
  ShortText result;
  text.copy(reinterpret_cast<char*>(&result), kMaxSize);
  return result;
}

}  // namespace minispark
