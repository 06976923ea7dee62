// Copies of a vector that differ from it a little.
#pragma once

#include "common/columnar/vector.h"

namespace minispark::sql {

// As an index, it stands for NULL.
inline constexpr uint32_t kNoRow = -1;

Vector TakeOrNull(const Vector& vector, Indexes rows);

// These two take a flat vector, and leave the children to be set. The first copies only the NULLs,
// and the second needs a type of the same layout.
Vector FlatLike(const Vector& from, const Type& type);
Vector CopyAs(const Vector& from, const Type& type);

// With 0.0 for -0.0, so that a key or a set does not depend on which came first.
Vector WithOneZero(const Vector& values);

}  // namespace minispark::sql
