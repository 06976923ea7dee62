#include "driver/sql/planner/rank_limit.h"

#include <algorithm>

namespace minispark::sql {
namespace {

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

}  // namespace

std::optional<RankLimit> RankLimitOf(const Plan& window, const ExprPtr& condition) {
  const auto& [partition_by, order_by, calls] = *window.As<node::Window>();
  const auto is_rank = [](const WindowCall& each) {
    const std::string& name = each.call.function;
    return name == "row_number" || name == "rank" || name == "dense_rank";
  };
  if (order_by.empty() || !std::ranges::all_of(calls, is_rank) ||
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

}  // namespace minispark::sql
