#pragma once

#include "driver/sql/plan.h"

namespace minispark::sql {

enum class JoinStrategy { kBroadcastLeft, kBroadcastRight, kSortMerge };

// The first plan's choice, from the estimated bytes of both sides. A hint overrides it.
JoinStrategy ChooseJoinStrategy(node::JoinType type, double left, double right, double threshold);

// Whether the join keeps rows of that side that have no partner, or judges each of them. Such a
// side cannot be broadcast, since no task would know whether another had found a partner.
bool PreservesLeft(node::JoinType type);
bool PreservesRight(node::JoinType type);

}  // namespace minispark::sql
