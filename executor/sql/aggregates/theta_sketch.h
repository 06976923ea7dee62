#pragma once

#include <string_view>
#include <vector>

#include "common/serialization/bytes.h"

namespace minispark::sql {

// A sample of a set: all its hashes that are below a bound, theta. Samples can be united,
// intersected and subtracted. The bytes are the compact form of Apache DataSketches.
class ThetaSketch {
 public:
  // Of versions 3 and 4. Throws THETA_INVALID_INPUT_SKETCH_BUFFER.
  static ThetaSketch Read(std::string_view bytes);

  // These two lower theta, so that about `most` hashes stay.
  void Add(std::string_view value, size_t most);
  void Unite(const ThetaSketch& other, size_t most);
  // Call after those and before the rest. It leaves at most `most`.
  void Settle(size_t most);

  void Intersect(const ThetaSketch& other);
  void Subtract(const ThetaSketch& other);
  double Estimate() const;
  void Write(ByteWriter& out) const;
  int64_t bytes() const { return static_cast<int64_t>(hashes_.capacity() * sizeof(uint64_t)); }

 private:
  static constexpr uint64_t kAll = INT64_MAX;

  bool IsEmpty() const { return hashes_.empty() && theta_ == kAll; }
  void ReadDifferences(ByteReader& in, size_t count, int bits);
  void WriteDifferences(ByteWriter& out, int bits) const;
  // Keeps the hashes below both thetas that `other` has, or that it lacks.
  void Keep(const ThetaSketch& other, bool shared);

  uint64_t theta_ = kAll;
  // The first `settled_` are sorted and distinct.
  std::vector<uint64_t> hashes_;
  size_t settled_ = 0;
};

}  // namespace minispark::sql
