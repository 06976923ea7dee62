#pragma once

#include "driver/sql/plan.h"

namespace minispark::sql {

// Whether the plan surely gives the same rows when it is run again, as after a stage was lost. Rows
// may come in another order then, so nothing may depend on that.
bool IsRepeatable(const PlanPtr& plan);

}  // namespace minispark::sql
