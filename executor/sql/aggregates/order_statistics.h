// What is worked out from all of a group's values. Each row of `lists` is a group.
#pragma once

#include "executor/sql/functions/nested.h"

namespace minispark::sql {

// Of several values that are as frequent, the least or else the greatest.
Vector Modes(const Lists& lists, bool greatest);

// The call's arguments are the value, or a struct of that and its frequency; a fraction, or an
// array of them for an array of results; and whether ranks count from the greatest value.
Vector Percentiles(const Lists& lists, const AggregateCall& call);

}  // namespace minispark::sql
