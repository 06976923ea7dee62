#include "driver/sql/planner/small_plans.h"

#include <algorithm>
#include <limits>

#include "driver/sql/optimizer/rewrite.h"
#include "driver/sql/table.h"
#include "driver/sql/tables/rdd_tables.h"

namespace minispark::sql {
namespace {

constexpr double kUnknown = std::numeric_limits<double>::infinity();
// So that a few huge rows count as many.
constexpr double kBytesPerRow = 16;

// Never less than that of an input.
double MostRows(const Plan& plan, double enough) {
  if (const auto* scan = plan.As<node::Scan>()) {
    if (!HasFixedRows(*scan->table)) return kUnknown;
    const TableStatistics& statistics = scan->table->statistics();
    return std::max(statistics.rows, statistics.bytes / kBytesPerRow);
  }
  if (const auto* values = plan.As<node::Values>()) return static_cast<double>(values->rows.size());
  const auto* join = plan.As<node::Join>();
  if (plan.As<node::Generate>() || plan.As<node::Repartition>() || plan.As<node::Shared>() ||
      (join != nullptr && join->hint != node::JoinHint::kNone) || HasVolatile(plan) ||
      CallsPython(plan))
    return kUnknown;
  double rows = 0;
  for (const PlanPtr& input : plan.inputs) {
    const double more = MostRows(*input, enough);
    rows += more + (join != nullptr ? rows * more : 0);
    if (!(rows <= enough)) return kUnknown;
  }
  const auto* expand = plan.As<node::Expand>();
  return expand == nullptr ? rows : rows * static_cast<double>(expand->projections.size());
}

}  // namespace

bool IsSmall(const Plan& plan, double rows) { return MostRows(plan, rows) < rows; }

}  // namespace minispark::sql
