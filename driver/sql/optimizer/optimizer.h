#pragma once

#include "driver/sql/plan.h"

namespace minispark {
class Config;
}

namespace minispark::sql {

// Gives an equal plan, with the same output, that the planner can run. It has no lateral join, no
// DISTINCT in an Aggregate's calls, and no subquery but scalar ones that use no outer column, which
// are optimized too. Filters lie as low as they can, and every node gives only what is used: a
// Project of plain columns stands above a Filter or a Join whose inputs give more.
PlanPtr Optimize(const PlanPtr& plan, const Config& config);

}  // namespace minispark::sql
