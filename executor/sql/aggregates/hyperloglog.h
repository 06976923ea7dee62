// Estimates of how many distinct values there are.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "common/serialization/bytes.h"

namespace minispark::sql {

// There are a power of two registers, at least 16. Each has the highest rank among its hashes: the
// place of the first set bit, from 1.
double EstimateFromRegisters(std::string_view registers);

// The hash that all of Apache DataSketches uses.
std::array<uint64_t, 2> SketchHash(std::string_view bytes);

inline constexpr int kDefaultSketchBits = 12;

// A sketch in the format of Apache DataSketches, with a byte for each register. While it has few
// values, it keeps their coupons instead: 26 bits that choose a register, and the rank above them.
class HllSketch {
 public:
  static constexpr int kLeastBits = 4;
  static constexpr int kMostBits = 21;

  // Of the number of registers.
  explicit HllSketch(int bits) : bits_(bits) {}
  // Throws HLL_INVALID_INPUT_SKETCH_BUFFER.
  static HllSketch Read(std::string_view bytes);
  void Write(ByteWriter& out) const;

  void Add(std::string_view value);
  // The result has the fewer registers of the two. Unless `may_differ`, that is an error.
  void Merge(HllSketch other, bool may_differ);
  double Estimate() const;
  int64_t bytes() const;

 private:
  void AddCoupon(uint32_t coupon);
  void Raise(uint32_t place, int rank);
  void UseRegisters();
  void Shrink(int bits);
  double SumOfPowers(int least_rank, int most_rank) const;

  int bits_;
  // Sorted. Empty once there are registers.
  std::vector<uint32_t> coupons_;
  std::string registers_;
  // While values come one by one, each that raises a register adds the inverse of its chance to do
  // so. That is closer than any estimate from the registers. Negative after a merge.
  double running_estimate_ = 0;
  // Over all registers, of 2 to the power of minus the rank.
  double sum_of_powers_ = 0;
};

}  // namespace minispark::sql
