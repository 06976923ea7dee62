// Values of any type, held by aggregators outside vectors.
#pragma once

#include <string>
#include <vector>

#include "common/columnar/builder.h"

namespace minispark::sql {

// The bytes of a value that is not NULL. They may lie in `scratch`.
std::string_view BytesOfValue(const Vector& vector, int row, ByteWriter& scratch);

// One value for each group, at first NULL.
class Cells {
 public:
  explicit Cells(Type type);

  const Type& type() const { return type_; }
  void GrowTo(size_t groups);
  void Clear() { *this = Cells(type_); }

  bool IsNull(size_t group) const { return nulls_[group] != 0; }
  // Of a string or binary.
  std::string_view text(size_t group) const { return texts_[group]; }
  void Set(size_t group, const Vector& vector, int row);

  Vector Slice(size_t first_group, int count) const;
  int64_t bytes() const;

 private:
  Type type_;
  // 0 if the values are in `texts_`.
  size_t width_;
  std::vector<uint8_t> nulls_;
  std::vector<char> fixed_;
  std::vector<std::string> texts_;
  int64_t text_bytes_ = 0;
  ByteWriter scratch_;
};

}  // namespace minispark::sql
