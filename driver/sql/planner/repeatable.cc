#include "driver/sql/planner/repeatable.h"

#include <algorithm>

#include "driver/sql/optimizer/rewrite.h"
#include "driver/sql/tables/rdd_tables.h"

namespace minispark::sql {

bool IsRepeatable(const PlanPtr& plan) {
  static constexpr std::array kOrderlessAggregates = {"count", "sum", "avg", "min", "max"};
  if (const auto* scan = plan->As<node::Scan>()) return HasFixedRows(*scan->table);
  const auto follows_order = [](const AggregateCall& call) {
    return call.type.is_floating() || std::ranges::count(kOrderlessAggregates, call.function) == 0;
  };
  const auto* aggregate = plan->As<node::Aggregate>();
  return !HasVolatile(*plan) && !plan->As<node::Limit>() && !plan->As<node::Window>() &&
         (aggregate == nullptr || std::ranges::none_of(aggregate->calls, follows_order)) &&
         std::ranges::all_of(plan->inputs, IsRepeatable);
}

}  // namespace minispark::sql
