// `_metadata`, `input_file_name()` and its like are calls until the optimizer starts. Only a query
// that has one gets the scan's column for it, which the nodes between then pass on.
#pragma once

#include <set>

#include "driver/sql/plan.h"

namespace minispark::sql {

// Its one argument is a column of the table that is meant, and its type the struct of `_metadata`.
inline constexpr char kMetadataCall[] = "$metadata";

// Adds the scans of files from which a row of the plan has one row each. At a join, only the side
// that has the column `anchor` counts, if one does.
void AddFileScans(const Plan& plan, ColumnId anchor, std::set<const Plan*>& scans);

PlanPtr BindFileColumns(const PlanPtr& tree);

// In the same way, gets the fields of a scan's structs from the scan, where that can give them.
PlanPtr BindFieldColumns(const PlanPtr& tree);

}  // namespace minispark::sql
