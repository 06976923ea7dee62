// Reads values that were stored as one type as those of another, where nothing is lost.
#pragma once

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

}  // namespace minispark::sql
