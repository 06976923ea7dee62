#include "executor/sql/formats/parquet/hybrid_decoder.h"

#include <array>

#include "executor/sql/formats/parquet/plain_values.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace minispark::sql {
namespace {

// Values are packed in groups of eight, and so each group starts at a byte.
constexpr int kGroup = 8;
// Below one value in this many, picking each beats unpacking all.
constexpr int kSparse = 6;

uint64_t MaskOf(int width) { return (uint64_t{1} << width) - 1; }

uint32_t Extract(const char* packed, uint64_t index, int width) {
  const uint64_t bit = index * width;
  return LoadAs<uint64_t>(packed + bit / 8) >> bit % 8 & MaskOf(width);
}

#ifdef __x86_64__
// A wider value may span five bytes.
constexpr int kWidestInLane = 25;

// For each value of a group: its four bytes within its half of the group, and its first bit.
struct LanePlan {
  std::array<uint8_t, 4 * kGroup> bytes;
  std::array<uint32_t, kGroup> shifts;
};

constexpr auto kLanePlans = [] {
  std::array<LanePlan, kWidestInLane + 1> plans{};
  for (int width = 0; width <= kWidestInLane; ++width) {
    for (int value = 0; value < kGroup; ++value) {
      const int start = value * width / 8 - (value < kGroup / 2 ? 0 : width / 2);
      for (int byte = 0; byte < 4; ++byte) plans[width].bytes[4 * value + byte] = start + byte;
      plans[width].shifts[value] = value * width % 8;
    }
  }
  return plans;
}();

[[gnu::target("avx2")]] void UnpackWithAvx2(const char* packed, int count, int width,
                                            uint32_t* out) {
  const LanePlan& plan = kLanePlans[width];
  const __m256i bytes = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(plan.bytes.data()));
  const __m256i shifts = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(plan.shifts.data()));
  const __m256i mask = _mm256_set1_epi32((1 << width) - 1);
  for (int i = 0; i < count; i += kGroup, packed += width) {
    const __m256i halves = _mm256_loadu2_m128i(reinterpret_cast<const __m128i*>(packed + width / 2),
                                               reinterpret_cast<const __m128i*>(packed));
    const __m256i values = _mm256_srlv_epi32(_mm256_shuffle_epi8(halves, bytes), shifts);
    _mm256_storeu_si256(reinterpret_cast<__m256i*>(out + i), _mm256_and_si256(values, mask));
  }
}
#endif

void Unpack(const char* packed, int64_t first, int count, int width, uint32_t* out) {
  int done = 0;
#ifdef __x86_64__
  if (width <= kWidestInLane && __builtin_cpu_supports("avx2")) {
    for (; (first + done) % kGroup != 0 && done < count; ++done) {
      out[done] = Extract(packed, first + done, width);
    }
    return UnpackWithAvx2(packed + (first + done) / kGroup * width, count - done, width,
                          out + done);
  }
#endif
  for (; done < count; ++done) out[done] = Extract(packed, first + done, width);
}

}  // namespace

void HybridDecoder::Reset(std::string_view bytes, int width) {
  if (width > 32) throw DamagedData("A page has codes of more than 32 bits.");
  next_ = bytes.data();
  end_ = next_ + bytes.size();
  width_ = width;
  run_begin_ = run_end_ = 0;
}

inline void HybridDecoder::NextRun() {
  uint64_t header = 0;
  for (int shift = 0;; shift += 7) {
    if (next_ >= end_ || shift > 28) throw DamagedData("A page ends before its last run.");
    const auto byte = static_cast<uint8_t>(*next_++);
    header |= uint64_t{byte & 0x7FU} << shift;
    if (byte < 0x80) break;
  }
  auto length = static_cast<int64_t>(header / 2);
  if (header % 2 == 0) {
    packed_ = nullptr;
    repeated_ = Extract(next_, 0, width_);
    next_ += (width_ + 7) / 8;
    if (next_ > end_) length = 0;
  } else {
    packed_ = next_;
    const int64_t bytes = std::min(length * width_, end_ - next_);
    // Some writers leave out the padding of the last group.
    length = bytes == length * width_ ? length * kGroup : bytes * 8 / width_;
    next_ += bytes;
  }
  run_begin_ = run_end_;
  run_end_ += length;
}

bool HybridDecoder::StartsWithRun(uint32_t value, int64_t count) {
  if (run_end_ == 0) NextRun();
  return packed_ == nullptr && repeated_ == value && run_end_ >= count;
}

void HybridDecoder::ReadRange(int64_t first, int count, uint32_t* out) {
  for (const int64_t end = first + count; first < end;) {
    while (first >= run_end_) NextRun();
    const int size = static_cast<int>(std::min(end, run_end_) - first);
    if (packed_ != nullptr) {
      Unpack(packed_, first - run_begin_, size, width_, out);
    } else {
      std::array<uint32_t, kGroup> group;
      group.fill(repeated_);
      for (int i = 0; i < size; i += kGroup) std::memcpy(out + i, group.data(), sizeof group);
    }
    first += size;
    out += size;
  }
}

void HybridDecoder::ReadSparse(const RowSet& values, uint32_t* __restrict out) {
  const int width = width_;
  for (int i = 0; i < values.count; ++i) {
    const int64_t value = values.first + values.picks[i];
    while (value >= run_end_) NextRun();
    out[i] = packed_ != nullptr ? Extract(packed_, value - run_begin_, width) : repeated_;
  }
}

void HybridDecoder::Read(const RowSet& values, uint32_t* __restrict out) {
  if (values.count == 0) return;
  const int span = values.span();
  if (span == values.count) return ReadRange(values[0], span, out);
  if (values.count < span / kSparse) return ReadSparse(values, out);
  if (range_.size() < span + kSlack) range_.resize(span + kSlack);
  ReadRange(values[0], span, range_.data());
  const uint32_t* range = range_.data();
  const uint32_t* picks = values.picks;
  const uint32_t base = picks[0];
  for (int i = 0, count = values.count; i < count; ++i) out[i] = range[picks[i] - base];
}

}  // namespace minispark::sql
