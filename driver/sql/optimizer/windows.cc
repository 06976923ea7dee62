// Spares windows the work that their use does not need.
#include <algorithm>

#include "driver/sql/optimizer/aggregate_builder.h"
#include "driver/sql/optimizer/rules.h"

namespace minispark::sql {
namespace {

using RankLimit = node::Window::RankLimit;

// Fewer rows take one task less time than two more stages.
constexpr double kLeastJoinedRows = 200'000;
// Each partition's leaders are kept in a sorted array.
constexpr Int128 kMostRank = 128;

// The greatest value of the column that the test lets through, if it says.
std::optional<Int128> UpperBound(const Expr& test, ColumnId column) {
  if (test.kind != Expr::Kind::kCall || test.args.size() != 2) return std::nullopt;
  const bool is_first = test.args[1]->kind == Expr::Kind::kLiteral;
  const Expr& limit = *test.args[is_first];
  const Expr* tested = test.args[!is_first].get();
  if (tested->IsCall("cast") && tested->type.is(TypeId::kLong)) tested = tested->args[0].get();
  if (tested->kind != Expr::Kind::kColumn || tested->id != column ||
      limit.kind != Expr::Kind::kLiteral || !limit.type.is_integral() || limit.value.is_null()) {
    return std::nullopt;
  }
  if (test.IsCall("=") || test.IsCall(is_first ? "<=" : ">=")) return limit.value.integer();
  if (test.IsCall(is_first ? "<" : ">")) return limit.value.integer() - 1;
  return std::nullopt;
}

// If `condition` passes only the first few ranks of a Window's partitions, and none of the Window's
// results for those depends on later rows.
std::optional<RankLimit> RankLimitOf(const Plan& window, const ExprPtr& condition) {
  const auto& [partition_by, order_by, calls, limit] = *window.As<node::Window>();
  const auto is_rank = [](const WindowCall& each) {
    const std::string& name = each.call.function;
    return name == "row_number" || name == "rank" || name == "dense_rank";
  };
  if (limit || order_by.empty() || !std::ranges::all_of(calls, is_rank) ||
      std::ranges::any_of(partition_by, [](const ExprPtr& key) { return IsVolatile(*key); }) ||
      std::ranges::any_of(order_by, [](const SortKey& key) { return IsVolatile(*key.expr); })) {
    return std::nullopt;
  }
  for (const ExprPtr& test : ConjunctsOf(condition)) {
    for (size_t i = 0; i < calls.size(); ++i) {
      const ColumnId column = window.output[window.output.size() - calls.size() + i].id;
      const std::optional<Int128> most = UpperBound(*test, column);
      if (most && *most >= 1 && *most <= kMostRank)
        return RankLimit{static_cast<int>(*most), calls[i].call.function == "dense_rank"};
    }
  }
  return std::nullopt;
}

// The plan is a Window, or only leaves out columns of one. Else it is given as it is.
PlanPtr WithRankLimit(const PlanPtr& plan, const ExprPtr& condition) {
  if (IsPlainProject(*plan)) {
    return RewriteInputs(plan,
                         [&](const PlanPtr& input) { return WithRankLimit(input, condition); });
  }
  if (plan->As<node::Window>() == nullptr) return plan;
  node::Window window = *plan->As<node::Window>();
  window.limit = RankLimitOf(*plan, condition);
  return window.limit ? MakePlan(window, plan->inputs, plan->output) : plan;
}

bool IsTotalOfAllRows(const node::Window& window, const Config& config) {
  using enum WindowFrame::Bound::Kind;
  return window.partition_by.empty() && window.order_by.empty() &&
         std::ranges::all_of(window.calls, [&](const WindowCall& each) {
           return each.frame.start.kind == kUnbounded && each.frame.end.kind == kUnbounded &&
                  !each.call.distinct && IsDecomposable(each.call, config);
         });
}

}  // namespace

PlanPtr LimitRanks(const PlanPtr& tree) {
  return RewriteUp(tree, [](const PlanPtr& plan) {
    const auto* filter = plan->As<node::Filter>();
    if (filter == nullptr) return plan;
    return RewriteInputs(
        plan, [&](const PlanPtr& input) { return WithRankLimit(input, filter->condition); });
  });
}

PlanPtr JoinWithTotals(const PlanPtr& query, Estimator& estimator, const Config& config) {
  // Volatile calls would show that the rows stay in their partitions.
  if (AnyTree(query, [](const PlanPtr& tree) { return AnyNode(tree, HasVolatile); })) return query;
  const auto rewrite = [&](const PlanPtr& plan) {
    const auto* window = plan->As<node::Window>();
    if (window == nullptr || !IsTotalOfAllRows(*window, config) ||
        estimator.Of(plan->inputs[0]).rows < kLeastJoinedRows) {
      return plan;
    }
    const PlanPtr rows = AsShared(plan->inputs[0]);
    const PlanPtr copy = WithNewIds(rows);
    node::Aggregate totals;
    for (const WindowCall& each : window->calls) totals.calls.push_back(each.call);
    const Attributes results(plan->output.begin() + std::ssize(rows->output), plan->output.end());
    return MakeJoin({.hint = node::JoinHint::kBroadcastRight}, rows,
                    Substituted(MakePlan(totals, {copy}, results),
                                Defining(rows->output, ExprsOf(copy->output))));
  };
  return ForEachTree(query, [&](const PlanPtr& tree) { return RewriteUp(tree, rewrite); });
}

}  // namespace minispark::sql
