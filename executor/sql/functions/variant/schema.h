// What a variant holds, as a type in which an object is a struct with its fields sorted by name.
#pragma once

#include "executor/sql/functions/variant/variant.h"

namespace minispark::sql {

Type SchemaOf(const Variant& variant);
// The narrowest for both, which at worst is VARIANT.
Type MergeSchemas(const Type& a, const Type& b);
// Appends a text such as "OBJECT<a: ARRAY<BIGINT>>".
void PrintSchema(const Type& type, std::string& out);
// In backticks, unless it is a plain identifier.
void PrintFieldName(std::string_view name, std::string& out);

}  // namespace minispark::sql
