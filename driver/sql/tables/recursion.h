// A recursive CTE is a table whose scan runs one query for each level.
#pragma once

#include "driver/sql/plan.h"
#include "driver/sql/table.h"

namespace minispark::sql {

struct Recursion {
  std::string name;
  // They give the first level, and each further one from a scan of `previous`.
  PlanPtr anchor;
  PlanPtr step;
  TablePtr previous;
  // Negative for no limit.
  int64_t most_levels = -1;
  int64_t most_rows = -1;
  // If set, it stops once it has so many, and `most_rows` does not count.
  std::optional<int64_t> wanted_rows;
};

// Only the step of its own recursion can scan it.
TablePtr PreviousLevelTable(std::string name, Schema schema);
// Throws if the step aggregates the previous level, or looks for what that lacks.
void CheckRecursion(const Recursion& recursion);
TablePtr RecursiveTable(Recursion recursion);
// Null unless the node scans such a table.
const Recursion* RecursionOf(const Plan& plan);

}  // namespace minispark::sql
