#pragma once

#include "driver/sql/plan.h"

namespace minispark::sql {

// Whether no operator of the plan can see more than about `rows` rows, each of them cheap, and
// nothing in it can tell how they are partitioned.
bool IsSmall(const Plan& plan, double rows);

}  // namespace minispark::sql
