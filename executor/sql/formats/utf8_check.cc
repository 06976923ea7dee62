// By the method of Keiser and Lemire: almost every fault shows in three half bytes of a pair of
// bytes, and a vector looks up sixteen cases at once.
#include "executor/sql/formats/utf8_check.h"

#include <algorithm>
#include <array>

// Highway compiles this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "executor/sql/formats/utf8_check.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace minispark::sql::HWY_NAMESPACE {  // NOLINT(readability-identifier-naming)

namespace hn = hwy::HWY_NAMESPACE;
using Bytes = hn::CappedTag<uint8_t, 64>;

// Whether a byte is in order depends on no more than this many before it.
constexpr size_t kContext = 3;
constexpr size_t kBlock = 256;

// As a set with a bit for each value of a half byte.
constexpr uint16_t From(int least, int most) { return (2 << most) - (1 << least); }
constexpr uint16_t kAny = From(0, 0xF);
constexpr uint16_t kContinuation = From(8, 0xB);

// The first byte's high and low half, and the second's high half.
constexpr std::array<std::array<uint16_t, 3>, 8> kFaults = {{
    {From(0xC, 0xF), kAny, kAny ^ kContinuation},             // Cut short.
    {From(0, 7), kAny, kContinuation},                        // Never started.
    {From(0xC, 0xC), From(0, 1), kContinuation},              // Two bytes where one would do.
    {From(0xE, 0xE), From(0, 0), From(8, 9)},                 // Three where two would.
    {From(0xE, 0xE), From(0xD, 0xD), From(0xA, 0xB)},         // A surrogate.
    {From(0xF, 0xF), From(4, 0xF), From(9, 0xB)},             // Too large.
    {From(0xF, 0xF), From(0, 0) | From(5, 0xF), From(8, 8)},  // That, or four where three would do.
    {kContinuation, kAny, kContinuation},  // Unless it is a third or fourth byte.
}};

// For each of those three, and each value: a bit for each fault that it takes part in.
alignas(16) constexpr auto kTables = [] {
  std::array<std::array<uint8_t, 16>, 3> tables{};
  for (size_t half = 0; half < tables.size(); ++half) {
    for (size_t value = 0; value < 16; ++value) {
      for (size_t fault = 0; fault < kFaults.size(); ++fault) {
        tables[half][value] |= (kFaults[fault][half] >> value & 1) << fault;
      }
    }
  }
  return tables;
}();

HWY_INLINE hn::Vec<Bytes> FaultsOf(size_t half, hn::Vec<Bytes> values) {
#if HWY_TARGET == HWY_SCALAR
  return hn::Set(Bytes(), kTables[half][hn::GetLane(values)]);
#else
  return hn::TableLookupBytes(hn::LoadDup128(Bytes(), kTables[half].data()), values);
#endif
}

HWY_INLINE bool BlockHasFault(const char* block) {
  const Bytes tag;
  const auto* at = reinterpret_cast<const uint8_t*>(block);
  const auto high_bit = hn::Set(tag, 0x80);
  auto bits = hn::LoadU(tag, at - kContext);
  for (size_t i = 0; i < kBlock; i += hn::Lanes(tag)) bits = hn::Or(bits, hn::LoadU(tag, at + i));
  if (hn::AllFalse(tag, hn::TestBit(bits, high_bit))) return false;
  auto faults = hn::Zero(tag);
  for (const uint8_t* const end = at + kBlock; at < end; at += hn::Lanes(tag)) {
    const auto last = hn::LoadU(tag, at - 1);
    const auto of_pair = hn::And(hn::And(FaultsOf(0, hn::ShiftRight<4>(last)),
                                         FaultsOf(1, hn::And(last, hn::Set(tag, 0xF)))),
                                 FaultsOf(2, hn::ShiftRight<4>(hn::LoadU(tag, at))));
    const auto is_third_or_fourth =
        hn::Or(hn::SaturatedSub(hn::LoadU(tag, at - 2), hn::Set(tag, 0xE0 - 0x80)),
               hn::SaturatedSub(hn::LoadU(tag, at - 3), hn::Set(tag, 0xF0 - 0x80)));
    faults = hn::Or(faults, hn::Xor(of_pair, hn::And(is_third_or_fourth, high_bit)));
  }
  return !hn::AllTrue(tag, hn::Eq(faults, hn::Zero(tag)));
}

bool HasFault(std::string_view text) {
  // One place past the end shows whether the last character is whole.
  for (size_t at = 0; at <= text.size(); at += kBlock) {
    if (at > 0 && at + kBlock <= text.size()) {
      if (BlockHasFault(text.data() + at)) return true;
      continue;
    }
    std::array<char, kContext + kBlock> padded{};
    const size_t context = std::min(at, kContext);
    text.copy(padded.data() + kContext - context, context + kBlock, at - context);
    if (BlockHasFault(padded.data() + kContext)) return true;
  }
  return false;
}

}  // namespace minispark::sql::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace minispark::sql {

HWY_EXPORT(HasFault);

bool IsUtf8(std::string_view text) { return !HWY_DYNAMIC_DISPATCH(HasFault)(text); }

}  // namespace minispark::sql
#endif
