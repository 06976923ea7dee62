#include "executor/sql/formats/parquet/snappy.h"

#include <algorithm>
#include <array>

#include "common/serialization/bytes.h"
#include "executor/sql/formats/byte_search.h"
#include "executor/sql/formats/stored_values.h"

namespace minispark::sql {
namespace {

// A tag's two low bits.
enum Kind { kLiteral, kCopyWithByte, kCopyWithShort, kCopyWithInt };

// A step is a literal of up to four bytes or none, and then a copy of up to this many.
constexpr int kLongestCopy = 32;
// In bytes of input. None starts nearer than this to the end, or what lies behind a last literal
// could pass for its copy.
constexpr int kLongestStep = 8;
// Bytes of input whose steps are worked out at a time.
constexpr int kBlock = 1024;

struct CopyTag {
  // Too long for any offset if the tag is no such copy.
  uint32_t length = -1;
  uint16_t offset_mask = 0;
  uint16_t offset_high = 0;
};

constexpr auto kCopyTags = [] {
  std::array<CopyTag, 256> tags;
  for (uint32_t tag = 0; tag < tags.size(); ++tag) {
    if (tag % 4 == kCopyWithByte) {
      tags[tag] = {4 + tag / 4 % 8, 0xFF, static_cast<uint16_t>(tag / 32 << 8)};
    } else if (tag % 4 == kCopyWithShort && tag / 4 < kLongestCopy) {
      tags[tag] = {1 + tag / 4, 0xFFFF};
    }
  }
  return tags;
}();

// For a step that might start at each byte: how far its copy's tag is, and how far the next step.
struct Steps {
  void Plan(const char* in, size_t count) {
    for (size_t i = 0; i < count; i += sizeof(ByteVector)) {
      const auto tags = LoadAs<ByteVector>(in + i);
      ByteVector skipped = {};
      ByteVector copies = tags;
      for (uint8_t literal = 1; literal <= 4; ++literal) {
        const auto is_literal =
            reinterpret_cast<ByteVector>(tags == static_cast<uint8_t>(4 * (literal - 1)));
        skipped |= is_literal & static_cast<uint8_t>(1 + literal);
        copies |= is_literal & LoadAs<ByteVector>(in + i + 1 + literal);
      }
      const ByteVector step = skipped + 1 + (copies & 3);
      std::memcpy(&to_copy[i], &skipped, sizeof skipped);
      std::memcpy(&to_next[i], &step, sizeof step);
    }
  }

  std::array<uint8_t, kBlock> to_copy;
  std::array<uint8_t, kBlock> to_next;
};

class Decompressor {
 public:
  Decompressor(std::string_view from, char* to, size_t size)
      : in_(from.begin()), in_end_(from.end()), out_begin_(to), out_(to), out_end_(to + size) {}

  bool Run() {
    uint64_t size = 0;
    for (int shift = 0; shift == 0 || (in_[-1] & 0x80) != 0; shift += 7) {
      if (in_ == in_end_ || shift > 28) return false;
      size |= uint64_t{*in_++ & 0x7FU} << shift;
    }
    if (size != out_end_ - out_) return false;
    while (in_ < in_end_) {
      if (!TakeAnyTag()) return false;
      if (in_ < in_end_ && !TakeBlock()) return false;
    }
    return in_ == in_end_ && out_ == out_end_;
  }

 private:
  bool TakeBlock() {
    const char* const block = in_;
    const size_t count = std::clamp<ptrdiff_t>(in_end_ - block - kLongestStep, 0, kBlock);
    Steps steps;
    steps.Plan(block, count);
    while (true) {
      TakeSteps(block, count, steps);
      if (out_ > out_end_) return false;
      if (in_ >= block + count) return true;
      if (!TakeAnyTag()) return false;
    }
  }

  // Stops at the block's end, or at what is no step.
  void TakeSteps(const char* block, size_t count, const Steps& steps) {
    const char* const begin = out_begin_;
    const char* const end = out_end_;
    char* out = out_;
    size_t at = in_ - block;
    while (at < count && out < end) {
      const size_t to_copy = steps.to_copy[at];
      const size_t literal = to_copy - (to_copy != 0 ? 1 : 0);
      const char* const copy = block + at + to_copy;
      const CopyTag& tag = kCopyTags[static_cast<uint8_t>(*copy)];
      const size_t offset = (LoadAs<uint16_t>(copy + 1) & tag.offset_mask) | tag.offset_high;
      const size_t length = tag.length;
      if (offset < length || offset > out - begin) [[unlikely]] {
        break;
      }
      if (offset == 8 && literal + length == 8) [[unlikely]] {
        at = TakeNumbers(block + at, literal, steps.to_next[at], out) - block;
        continue;
      }
      std::memcpy(out, block + at + 1, 4);
      out += literal;
      const auto low = LoadAs<ByteVector>(out - offset);
      const auto high = LoadAs<ByteVector>(out - offset + sizeof low);
      std::memcpy(out, &low, sizeof low);
      std::memcpy(out + sizeof low, &high, sizeof high);
      out += length;
      at += steps.to_next[at];
    }
    in_ = block + at;
    out_ = out;
  }

  // A run of equal steps that each change the low bytes of the last 64-bit number, as sorted keys
  // do. Copying through memory would wait for the last step's stores.
  const char* TakeNumbers(const char* in, size_t literal, size_t step, char*& out) const {
    const uint64_t changed = (uint64_t{1} << 8 * literal) - 1;
    const uint64_t tags = ~uint64_t{0} >> (64 - 8 * step) & ~(changed << 8);
    const uint64_t kept = LoadAs<uint64_t>(out - 8) & ~changed;
    const char* const in_end = in_end_;
    const char* const out_end = out_end_;
    const auto first = LoadAs<uint64_t>(in);
    for (uint64_t bytes = first; ((bytes ^ first) & tags) == 0; bytes = LoadAs<uint64_t>(in)) {
      const uint64_t number = kept | (bytes >> 8 & changed);
      std::memcpy(out, &number, sizeof number);
      out += sizeof number;
      in += step;
      if (in_end - in <= kLongestStep || out >= out_end) break;
    }
    return in;
  }

  // The next `bytes` bytes as a number.
  size_t TakeNumber(size_t bytes) {
    const uint64_t number = LoadAs<uint32_t>(in_) & ((uint64_t{1} << 8 * bytes) - 1);
    in_ += bytes;
    return number;
  }

  bool TakeAnyTag() {
    const size_t tag = TakeNumber(1);
    if (tag % 4 == kLiteral) {
      const size_t length = 1 + (tag / 4 < 60 ? tag / 4 : TakeNumber(tag / 4 - 59));
      if (in_ > in_end_ || length > in_end_ - in_ || length > out_end_ - out_) return false;
      CopyBytes(out_, in_, length);
      in_ += length;
      out_ += length;
      return true;
    }
    const bool is_short = tag % 4 == kCopyWithByte;
    const size_t length = is_short ? kCopyTags[tag].length : 1 + tag / 4;
    const size_t offset =
        kCopyTags[tag].offset_high | TakeNumber(tag % 4 == kCopyWithInt ? 4 : tag % 4);
    if (offset == 0 || offset > out_ - out_begin_ || length > out_end_ - out_) return false;
    // A copy that overlaps itself repeats a pattern, which doubles with each round.
    const char* const from = out_ - offset;
    for (const char* const end = out_ + length; out_ < end;) {
      const size_t size = std::min(end - out_, out_ - from);
      CopyBytes(out_, from, size);
      out_ += size;
    }
    return true;
  }

  const char* in_;
  const char* const in_end_;
  const char* const out_begin_;
  char* out_;
  const char* const out_end_;
};

}  // namespace

bool DecompressSnappy(std::string_view from, char* to, size_t size) {
  return Decompressor(from, to, size).Run();
}

}  // namespace minispark::sql
