// Joins whose right side uses columns of the left, as joins in which it does not.
#pragma once

#include "driver/sql/optimizer/rewrite.h"

namespace minispark::sql {

// Those that the tree uses and does not make.
ColumnSet FreeColumns(const PlanPtr& tree);
bool TreeUses(const PlanPtr& tree, const ColumnSet& columns);
bool IsGlobalAggregate(const Plan& plan);
bool GivesOneRow(const Plan& plan);

// `mark` is for a mark join.
PlanPtr JoinDependent(node::Join join, PlanPtr left, const PlanPtr& right,
                      const std::optional<Attribute>& mark = {});
// The same for an inner join without a condition, through which more can pass.
PlanPtr CrossDependent(const PlanPtr& left, const PlanPtr& right);

}  // namespace minispark::sql
