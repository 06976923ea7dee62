// The statements that are about a table's versions and files. Each gives its result as a
// node::Values, with the columns that Delta has for it.
#pragma once

#include "driver/sql/delta/transaction.h"

namespace minispark::sql::delta {

// From the newest.
PlanPtr DescribeHistory(const Log& log, int64_t limit);
// `name` is empty for a table that goes by its path.
PlanPtr DescribeDetail(const Log& log, const std::string& name);

// Commits a version with the files and the metadata of an earlier one.
PlanPtr Restore(Transaction& transaction, const Snapshot& wanted);

struct VacuumRequest {
  // At least 0. By default as the table's property says.
  std::optional<double> retained_hours;
  bool checks_retention = true;
  bool dry_run = false;
};
// Removes the files that no version needs which was the newest within the retention time.
PlanPtr Vacuum(const Log& log, const VacuumRequest& request);

// One row of counts.
PlanPtr Counts(const std::vector<std::pair<const char*, int64_t>>& counts);

}  // namespace minispark::sql::delta
