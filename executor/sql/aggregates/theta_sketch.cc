#include "executor/sql/aggregates/theta_sketch.h"

#include <algorithm>
#include <bit>

#include "common/columnar/sql_error.h"
#include "executor/sql/aggregates/hyperloglog.h"

namespace minispark::sql {
namespace {

constexpr uint8_t kPlainVersion = 3;
// It has the differences between the hashes, each in as many bits as the greatest needs.
constexpr uint8_t kPackedVersion = 4;
constexpr uint8_t kEmpty = 4;
constexpr uint8_t kCompact = 8;
constexpr uint8_t kSingle = 32;

struct Preamble {
  uint8_t words = 1;
  uint8_t version = kPlainVersion;
  uint8_t family = 3;
  uint8_t difference_bits = 0;
  uint8_t count_bytes = 0;
  // Compact, read-only and ordered.
  uint8_t flags = kCompact | 2 | 16;
  uint16_t seed_hash = 0x93CC;
};

[[noreturn]] void FailSketch() {
  throw SqlError("THETA_INVALID_INPUT_SKETCH_BUFFER",
                 "These bytes are no sketch. Make one with theta_sketch_agg.");
}

template <class T>
T Next(ByteReader& in) {
  if (in.remaining() < sizeof(T)) FailSketch();
  return in.Get<T>();
}

}  // namespace

ThetaSketch ThetaSketch::Read(std::string_view bytes) {
  ByteReader in(bytes);
  const auto head = Next<Preamble>(in);
  const bool is_packed = head.version == kPackedVersion;
  if (head.family != Preamble().family || (head.flags & kCompact) == 0 ||
      (!is_packed && head.version != kPlainVersion))
    FailSketch();
  ThetaSketch sketch;
  if ((head.flags & kEmpty) != 0) return sketch;
  if (head.seed_hash != Preamble().seed_hash) FailSketch();
  const int words = head.words % 64;
  size_t count = is_packed ? 0 : words == 1 ? 1 : static_cast<uint32_t>(Next<uint64_t>(in));
  if (words == (is_packed ? 2 : 3)) sketch.theta_ = Next<uint64_t>(in);
  if (sketch.theta_ == 0 || sketch.theta_ > kAll) FailSketch();
  if (is_packed) {
    if (head.count_bytes > sizeof(uint32_t) || head.difference_bits == 0 ||
        head.difference_bits >= 64)
      FailSketch();
    for (int i = 0; i < head.count_bytes; ++i) count |= size_t{Next<uint8_t>(in)} << (8 * i);
    sketch.ReadDifferences(in, count, head.difference_bits);
  }
  while (sketch.hashes_.size() < count) sketch.hashes_.push_back(Next<uint64_t>(in));
  sketch.Settle(SIZE_MAX);
  return sketch;
}

void ThetaSketch::ReadDifferences(ByteReader& in, size_t count, int bits) {
  unsigned __int128 pending = 0;
  int pending_bits = 0;
  for (uint64_t hash = 0; hashes_.size() < count; hashes_.push_back(hash)) {
    for (; pending_bits < bits; pending_bits += 8) pending = pending << 8 | Next<uint8_t>(in);
    pending_bits -= bits;
    hash += static_cast<uint64_t>(pending >> pending_bits) & ((uint64_t{1} << bits) - 1);
  }
}

void ThetaSketch::WriteDifferences(ByteWriter& out, int bits) const {
  unsigned __int128 pending = 0;
  int pending_bits = 0;
  uint64_t last = 0;
  for (const uint64_t hash : hashes_) {
    pending = pending << bits | (hash - std::exchange(last, hash));
    for (pending_bits += bits; pending_bits >= 8; pending_bits -= 8)
      out.Put(static_cast<uint8_t>(pending >> (pending_bits - 8)));
  }
  if (pending_bits > 0) out.Put(static_cast<uint8_t>(pending << (8 - pending_bits)));
}

void ThetaSketch::Write(ByteWriter& out) const {
  Preamble head;
  const bool is_exact = theta_ == kAll;
  if (hashes_.empty() || (hashes_.size() == 1 && is_exact)) {
    if (IsEmpty()) head.seed_hash = 0;
    head.flags |= !is_exact ? 0 : hashes_.empty() ? kEmpty : kSingle;
    head.words = is_exact ? 1 : 3;
    out.Put(head);
    if (!hashes_.empty()) out.Put(hashes_[0]);
    if (is_exact) return;
    out.Put(uint32_t{0});
    // The share of values that were looked at.
    out.Put(1.0F);
    return out.Put(theta_);
  }
  uint64_t used_bits = hashes_[0];
  for (size_t i = 1; i < hashes_.size(); ++i) used_bits |= hashes_[i] - hashes_[i - 1];
  head.words = is_exact ? 1 : 2;
  head.version = kPackedVersion;
  head.difference_bits = std::bit_width(used_bits);
  head.count_bytes = (std::bit_width(hashes_.size()) + 7) / 8;
  out.Put(head);
  if (!is_exact) out.Put(theta_);
  for (int i = 0; i < head.count_bytes; ++i)
    out.Put(static_cast<uint8_t>(hashes_.size() >> (8 * i)));
  WriteDifferences(out, head.difference_bits);
}

void ThetaSketch::Add(std::string_view value, size_t most) {
  if (value.empty()) return;
  const uint64_t hash = SketchHash(value)[0] >> 1;
  if (hash >= theta_) return;
  hashes_.push_back(hash);
  if (hashes_.size() > 2 * settled_) Settle(most);
}

void ThetaSketch::Unite(const ThetaSketch& other, size_t most) {
  theta_ = std::min(theta_, other.theta_);
  hashes_.insert(hashes_.end(), other.hashes_.begin(), other.hashes_.end());
  if (hashes_.size() > 2 * settled_) Settle(most);
}

void ThetaSketch::Settle(size_t most) {
  std::erase_if(hashes_, [&](uint64_t hash) { return hash == 0 || hash >= theta_; });
  std::ranges::sort(hashes_);
  hashes_.erase(std::ranges::unique(hashes_).begin(), hashes_.end());
  if (hashes_.size() > most) theta_ = hashes_[most];
  hashes_.resize(settled_ = std::min(most, hashes_.size()));
}

void ThetaSketch::Keep(const ThetaSketch& other, bool shared) {
  theta_ = std::min(theta_, other.theta_);
  std::erase_if(hashes_, [&](uint64_t hash) {
    return hash >= theta_ || std::ranges::binary_search(other.hashes_, hash) != shared;
  });
  settled_ = hashes_.size();
}

void ThetaSketch::Intersect(const ThetaSketch& other) {
  if (other.IsEmpty()) *this = other;
  if (!IsEmpty()) Keep(other, /*shared=*/true);
}

void ThetaSketch::Subtract(const ThetaSketch& other) {
  if (!IsEmpty()) Keep(other, /*shared=*/false);
}

double ThetaSketch::Estimate() const {
  return static_cast<double>(hashes_.size()) *
         (static_cast<double>(kAll) / static_cast<double>(theta_));
}

}  // namespace minispark::sql
