#include "executor/rdd/byte_masks.h"

#include <array>
#include <cstring>

// Highway compiles this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "executor/rdd/byte_masks.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace minispark::internal::HWY_NAMESPACE {  // NOLINT(readability-identifier-naming)

namespace hn = hwy::HWY_NAMESPACE;
using Bytes = hn::CappedTag<uint8_t, 64>;

template <class Match>
HWY_INLINE uint64_t Mark(const char* block, Match match) {
  const Bytes tag;
  uint64_t mask = 0;
  for (size_t i = 0; i < 64; i += hn::Lanes(tag)) {
    uint64_t bits = 0;
    hn::StoreMaskBits(tag, match(hn::LoadU(tag, reinterpret_cast<const uint8_t*>(block) + i)),
                      reinterpret_cast<uint8_t*>(&bits));
    mask |= bits << i;
  }
  return mask;
}

struct IsLineBreak {
  HWY_INLINE auto operator()(hn::Vec<Bytes> bytes) const {
    return hn::Or(hn::Eq(bytes, hn::Set(Bytes(), '\n')), hn::Eq(bytes, hn::Set(Bytes(), '\r')));
  }
};

struct IsWhitespace {
  HWY_INLINE auto operator()(hn::Vec<Bytes> bytes) const {
    const Bytes tag;
    // Tab, line feed, vertical tab, form feed and carriage return are adjacent.
    return hn::Or(hn::Eq(bytes, hn::Set(tag, ' ')),
                  hn::Lt(hn::Sub(bytes, hn::Set(tag, '\t')), hn::Set(tag, 5)));
  }
};

void LineBreaks(const char* text, size_t blocks, uint64_t* masks) {
  for (size_t i = 0; i < blocks; ++i) masks[i] = Mark(text + 64 * i, IsLineBreak());
}

uint64_t Whitespace(const char* block) { return Mark(block, IsWhitespace()); }

}  // namespace minispark::internal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace minispark::internal {

HWY_EXPORT(LineBreaks);
HWY_EXPORT(Whitespace);

void MarkLineBreaks(const char* text, size_t blocks, uint64_t* masks) {
  HWY_DYNAMIC_DISPATCH(LineBreaks)(text, blocks, masks);
}

namespace {

[[gnu::noinline]] uint64_t MarkWhitespaceOfCopy(const char* text, size_t size) {
  std::array<char, 64> copy = {};
  std::memcpy(copy.data(), text, size);
  return HWY_DYNAMIC_DISPATCH(Whitespace)(copy.data());
}

// Reading past a text's end is harmless within its page, but not to a sanitizer.
bool MayReadBlockAt([[maybe_unused]] const char* text) {
#if HWY_IS_ASAN || HWY_IS_TSAN
  return false;
#else
  return reinterpret_cast<uintptr_t>(text) % 4096 <= 4096 - 64;
#endif
}

}  // namespace

uint64_t MarkWhitespace(const char* text, size_t size) {
  const uint64_t past_end = (size < 64 ? ~uint64_t{0} : 0) << (size % 64);
  if (!MayReadBlockAt(text) && size < 64) [[unlikely]] {
    return MarkWhitespaceOfCopy(text, size) | past_end;
  }
  return HWY_DYNAMIC_DISPATCH(Whitespace)(text) | past_end;
}

}  // namespace minispark::internal
#endif
