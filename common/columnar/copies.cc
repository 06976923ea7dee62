#include "common/columnar/copies.h"

#include <algorithm>

namespace minispark::sql {

Vector TakeOrNull(const Vector& vector, Indexes rows) {
  if (std::ranges::find(rows, kNoRow) == rows.end()) return vector.Take(rows);
  if (vector.size() == 0) return Vector::Nulls(vector.type(), static_cast<int>(rows.size()));
  std::vector<uint32_t> entries(rows.size());
  for (size_t i = 0; i < rows.size(); ++i)
    entries[i] = vector.EntryOf(rows[i] == kNoRow ? 0 : rows[i]);
  Vector taken = vector.entries().Take(entries);
  uint8_t* nulls = taken.mutable_nulls();
  for (size_t i = 0; i < rows.size(); ++i) nulls[i] |= rows[i] == kNoRow;
  return taken;
}

Vector FlatLike(const Vector& from, const Type& type) {
  Vector to = Vector::Flat(type, from.size());
  if (from.nulls() != nullptr) std::copy_n(from.nulls(), from.size(), to.mutable_nulls());
  return to;
}

Vector CopyAs(const Vector& from, const Type& type) {
  Vector to = FlatLike(from, type);
  std::copy_n(from.data<char>(), WidthOf(type.layout()) * from.size(), to.mutable_data<char>());
  to.KeepTextOf(from);
  return to;
}

Vector WithOneZero(const Vector& values) {
  if (!values.type().is_floating()) return values;
  Vector copy = CopyAs(values.Flatten(), values.type());
  VisitLayout(copy.type().layout(), [&]<class T>(T) {
    if constexpr (std::is_floating_point_v<T>) {
      for (T& value : std::span(copy.mutable_data<T>(), copy.size())) value += 0;
    }
  });
  return copy;
}

}  // namespace minispark::sql
