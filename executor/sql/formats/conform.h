// Reads values that were stored as one type as those of another, where nothing is lost.
#pragma once

#include <functional>
#include <optional>
#include <string_view>

#include "common/columnar/vector.h"

namespace minispark::sql {

// The field with this name, or else the first whose name differs only in case.
std::optional<int> FindField(const Schema& fields, std::string_view name);

// The digits before the point that a decimal needs, to hold an integer or a decimal of this type.
int WholeDigits(const Type& type);

// Numbers widen, and a struct's fields go by name, with NULL for those that are missing.
bool CanConform(const Type& stored, const Type& wanted);
Vector Conform(const Vector& stored, const Type& wanted);

// The same nesting, nullable throughout, with `convert` of each type that is not nested.
Type ConvertLeaves(const Type& type, const std::function<Type(const Type&)>& convert);
// The same for values, where `wanted` has their nesting. `convert` gets the leaves in their order,
// each with the type that it must give.
Vector ConvertLeaves(const Vector& values, const Type& wanted,
                     const std::function<Vector(const Vector&, const Type&)>& convert);

// A flat vector of `convert` of each value that is not NULL. `wanted` has the same layout.
template <class T, class Convert>
Vector ConvertEach(const Vector& values, const Type& wanted, const Convert& convert) {
  Vector converted = Vector::Flat(wanted, values.size());
  for (int row = 0; row < values.size(); ++row) {
    if (values.IsNull(row)) converted.mutable_nulls()[row] = 1;
    converted.mutable_data<T>()[row] = values.IsNull(row) ? 0 : convert(values.At<T>(row));
  }
  return converted;
}

}  // namespace minispark::sql
