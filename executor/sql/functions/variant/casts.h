// Between variants and the values of other types.
#pragma once

#include "executor/sql/functions/call.h"
#include "executor/sql/functions/variant/variant.h"

namespace minispark::sql {

// Whether a variant can hold the type's values. A cast makes no objects, so for that
// `with_objects` is false.
bool FitsVariant(const Type& type, bool with_objects);

// Nullopt stands for NULL.
using Variants = std::vector<std::optional<Variant>>;
Variants VariantsOf(const Vector& vector);

// What does not fit `to` is an error, unless the call is a try_ function.
Vector CastVariants(const Variants& variants, const Type& to, const Call& settings);
// Of the call's only argument.
Vector ToVariants(Call& call);

}  // namespace minispark::sql
