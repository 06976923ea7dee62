// Whether rows can be skipped unread, by what is known of their values.
#pragma once

#include <functional>

#include "executor/sql/formats/parquet/footer.h"
#include "executor/sql/formats/scan_spec.h"

namespace minispark::sql {

using BoundsOfColumn = std::function<const ValueBounds&(int column)>;

// False only if no such row passes the scan's filters and key filters.
bool MayHaveMatches(const ScanSpec& scan, const BoundsOfColumn& bounds_of);

// For values that are neither NULL nor nested. NaN is the greatest number.
std::weak_ordering CompareValues(const Value& a, const Value& b, const Type& type);

}  // namespace minispark::sql
