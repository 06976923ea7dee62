#include "executor/sql/aggregates/hyperloglog.h"

#include <murmurhash.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "common/columnar/sql_error.h"

namespace minispark::sql {
namespace {

constexpr double kAlphaOfMany = 0.7213;
constexpr int kMostRank = 64;
constexpr int kPlaceBits = 26;
constexpr size_t kListedCoupons = 7;

enum Mode : uint8_t { kList, kSet, kRegisters };
constexpr uint8_t kByteRegisters = 8;
constexpr uint8_t kEmpty = 4;
constexpr uint8_t kCompact = 8;
constexpr uint8_t kOutOfOrder = 16;

struct Preamble {
  uint8_t words = 0;
  uint8_t version = 1;
  uint8_t family = 7;
  uint8_t bits = 0;
  uint8_t table_bits = 0;
  uint8_t flags = 0;
  uint8_t listed = 0;
  uint8_t mode = 0;
};
// By mode.
constexpr std::array<uint8_t, 3> kPreambleWords = {2, 3, 10};

struct RegisterTotals {
  double running_estimate;
  double low_powers;
  double high_powers;
  int32_t zeros;
  int32_t exceptions;
};

// What the raw estimate is expected to be, for each register, with so many values for each.
double ExpectedRaw(double load) {
  double mean_power = 0;
  double below = 0;
  for (int rank = 0; rank < kMostRank; ++rank) {
    const double at_most = std::exp(-std::ldexp(load, -rank));
    mean_power += std::ldexp(at_most - std::exchange(below, at_most), -rank);
  }
  return kAlphaOfMany / mean_power;
}

[[noreturn]] void FailSketch() {
  throw SqlError("HLL_INVALID_INPUT_SKETCH_BUFFER",
                 "These bytes are no sketch. Make one with hll_sketch_agg.");
}

}  // namespace

double EstimateFromRegisters(std::string_view registers) {
  const auto count = static_cast<double>(registers.size());
  const double alpha = count == 16   ? 0.673
                       : count == 32 ? 0.697
                       : count == 64 ? 0.709
                                     : kAlphaOfMany / (1 + 1.079 / count);
  double powers = 0;
  for (const char rank : registers) powers += 1 / static_cast<double>(uint64_t{1} << rank);
  const double raw = alpha * count * count / powers;
  const auto zeros = static_cast<double>(std::ranges::count(registers, 0));
  if (zeros > 0 && raw <= 2.5 * count) return count * std::log(count / zeros);
  if (raw >= 5 * count) return raw;
  // In between, the raw estimate is a little too high. Each round cuts that bias to a tenth or
  // less.
  double load = raw / count;
  for (int round = 0; round < 6; ++round) load -= ExpectedRaw(load) - raw / count;
  return load * count;
}

std::array<uint64_t, 2> SketchHash(std::string_view bytes) {
  constexpr uint32_t kSeed = 9001;
  std::array<uint64_t, 2> hash;
  lmmh_x64_128(bytes.data(), bytes.size(), kSeed, hash.data());
  return hash;
}

HllSketch HllSketch::Read(std::string_view bytes) {
  if (bytes.size() < sizeof(Preamble)) FailSketch();
  ByteReader in(bytes);
  const auto head = in.Get<Preamble>();
  const int mode = head.mode & 3;
  if (head.version != Preamble().version || head.family != Preamble().family || mode > kRegisters ||
      head.words != kPreambleWords.at(mode) || bytes.size() < head.words * sizeof(uint32_t) ||
      head.bits < kLeastBits || head.bits > kMostBits)
    FailSketch();
  HllSketch sketch(head.bits);
  if (mode != kRegisters) {
    size_t left = mode == kList ? head.listed : in.Get<uint32_t>();
    while (left > 0) {
      if (in.remaining() < sizeof(uint32_t)) FailSketch();
      const auto coupon = in.Get<uint32_t>();
      if (coupon != 0) sketch.AddCoupon(coupon);
      left -= coupon != 0;
    }
    return sketch;
  }
  if ((head.mode & ~3) != kByteRegisters) ThrowUnsupported("sketches of the types HLL_4 and HLL_6");
  const auto totals = in.Get<RegisterTotals>();
  if (in.remaining() < size_t{1} << head.bits) FailSketch();
  sketch.registers_ = in.Take(size_t{1} << head.bits);
  if (std::ranges::any_of(sketch.registers_, [](uint8_t rank) { return rank >= kMostRank; }))
    FailSketch();
  sketch.running_estimate_ = (head.flags & kOutOfOrder) != 0 ? -1 : totals.running_estimate;
  sketch.sum_of_powers_ = sketch.SumOfPowers(0, kMostRank);
  return sketch;
}

void HllSketch::Write(ByteWriter& out) const {
  const Mode mode = !registers_.empty()                ? kRegisters
                    : coupons_.size() > kListedCoupons ? kSet
                                                       : kList;
  Preamble head{.words = kPreambleWords.at(mode),
                .bits = static_cast<uint8_t>(bits_),
                .mode = static_cast<uint8_t>(mode | kByteRegisters)};
  if (mode == kRegisters) {
    constexpr int kFirstHighRank = 32;
    head.flags = running_estimate_ < 0 ? kOutOfOrder : 0;
    out.Put(head);
    out.Put(RegisterTotals{std::max(0.0, running_estimate_), SumOfPowers(0, kFirstHighRank - 1),
                           SumOfPowers(kFirstHighRank, kMostRank),
                           static_cast<int32_t>(std::ranges::count(registers_, 0)), 0});
    return out.Append(registers_);
  }
  // A reader's table for the coupons is at most three quarters full.
  head.table_bits =
      mode == kList ? 3 : std::max<int>(5, std::bit_width((coupons_.size() * 4 - 1) / 3));
  head.flags = kCompact | (coupons_.empty() ? kEmpty : 0);
  head.listed = mode == kList ? coupons_.size() : 0;
  out.Put(head);
  if (mode == kSet) out.Put(static_cast<uint32_t>(coupons_.size()));
  for (const uint32_t coupon : coupons_) out.Put(coupon);
}

void HllSketch::Add(std::string_view value) {
  if (value.empty()) return;
  const std::array<uint64_t, 2> hash = SketchHash(value);
  const uint32_t rank = std::min(std::countl_zero(hash[1]), kMostRank - 2) + 1;
  AddCoupon(rank << kPlaceBits | hash[0] % (1 << kPlaceBits));
}

void HllSketch::AddCoupon(uint32_t coupon) {
  if (!registers_.empty()) return Raise(coupon, static_cast<int>(coupon >> kPlaceBits));
  const auto place = std::ranges::lower_bound(coupons_, coupon);
  if (place != coupons_.end() && *place == coupon) return;
  coupons_.insert(place, coupon);
  if (coupons_.size() > (bits_ < 8 ? kListedCoupons : size_t{3} << (bits_ - 5))) UseRegisters();
}

void HllSketch::Raise(uint32_t place, int rank) {
  char& known = registers_[place & (registers_.size() - 1)];
  if (rank <= known) return;
  if (running_estimate_ >= 0)
    running_estimate_ += static_cast<double>(registers_.size()) / sum_of_powers_;
  sum_of_powers_ += std::ldexp(1, -rank) - std::ldexp(1, -known);
  known = static_cast<char>(rank);
}

void HllSketch::UseRegisters() {
  const double estimate = Estimate();
  registers_.resize(size_t{1} << bits_);
  sum_of_powers_ = static_cast<double>(registers_.size());
  for (const uint32_t coupon : std::exchange(coupons_, {})) AddCoupon(coupon);
  running_estimate_ = estimate;
}

void HllSketch::Shrink(int bits) {
  if (bits >= bits_) return;
  HllSketch smaller(bits);
  for (const uint32_t coupon : coupons_) smaller.AddCoupon(coupon);
  if (!registers_.empty()) smaller.UseRegisters();
  for (uint32_t place = 0; place < registers_.size(); ++place)
    smaller.Raise(place, registers_[place]);
  if (!registers_.empty()) smaller.running_estimate_ = running_estimate_;
  *this = std::move(smaller);
}

void HllSketch::Merge(HllSketch other, bool may_differ) {
  if (bits_ != other.bits_ && !may_differ) {
    throw SqlError("HLL_UNION_DIFFERENT_LG_K",
                   "The sketches have lgConfigK " + std::to_string(bits_) + " and " +
                       std::to_string(other.bits_) +
                       ". Pass true as the last argument to allow that.");
  }
  Shrink(other.bits_);
  other.Shrink(bits_);
  if (registers_.empty() && !other.registers_.empty()) std::swap(*this, other);
  for (const uint32_t coupon : other.coupons_) AddCoupon(coupon);
  if (!other.registers_.empty()) running_estimate_ = -1;
  for (uint32_t place = 0; place < other.registers_.size(); ++place)
    Raise(place, other.registers_[place]);
}

double HllSketch::Estimate() const {
  if (!registers_.empty())
    return running_estimate_ >= 0 ? running_estimate_ : EstimateFromRegisters(registers_);
  // Two values have the same coupon with a chance of 1 in 3 * 2^26.
  const auto count = static_cast<double>(coupons_.size());
  return count + std::ldexp(count * (count - 1) / 6, -kPlaceBits);
}

int64_t HllSketch::bytes() const {
  return static_cast<int64_t>(coupons_.capacity() * sizeof(uint32_t) + registers_.capacity());
}

double HllSketch::SumOfPowers(int least_rank, int most_rank) const {
  double sum = 0;
  for (const char rank : registers_)
    sum += rank >= least_rank && rank <= most_rank ? std::ldexp(1, -rank) : 0;
  return sum;
}

}  // namespace minispark::sql
