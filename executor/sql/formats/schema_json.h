// Types in the JSON of Spark's `DataType.json()`.
#pragma once

#include <string>
#include <string_view>

#include "common/columnar/type.h"

namespace minispark::sql {

std::string TypeToJson(const Type& type);
// Throws SqlError. A user-defined type is the one that it is stored as.
Type TypeFromJson(std::string_view text);

}  // namespace minispark::sql
