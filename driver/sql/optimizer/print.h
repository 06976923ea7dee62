// Logical plans as text.
#pragma once

#include <string>

#include "driver/sql/plan.h"

namespace minispark::sql {

const char* NameOf(node::JoinType type);

// One line, without its inputs: "Join left (a = b)".
std::string DescribeNode(const Plan& plan);

// A line for each node. Below it and indented come its subqueries, and then its inputs. The input
// of a Shared node is shown only the first time.
std::string PrintPlan(const PlanPtr& plan);

}  // namespace minispark::sql
