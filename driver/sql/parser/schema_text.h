#pragma once

#include <string_view>

#include "common/columnar/type.h"

namespace minispark::sql {

// From Spark's JSON, a type such as "array<int>", or the columns of a struct such as "a INT, b
// DATE". Throws SqlError.
Type ParseSchemaText(std::string_view text);

}  // namespace minispark::sql
