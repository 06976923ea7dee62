// Decides what the trees of a query compute once for several uses.
#include <algorithm>

#include "driver/sql/optimizer/print.h"
#include "driver/sql/optimizer/rules.h"
#include "driver/sql/tables/recursion.h"

namespace minispark::sql {
namespace {

// Applies the pass to every Shared node of the query.
PlanPtr RewriteShared(const PlanPtr& query,
                      const std::function<PlanPtr(const PlanPtr&, const node::Shared&)>& pass) {
  return ForEachTree(query, [&](const PlanPtr& tree) {
    return RewriteUp(tree, [&](const PlanPtr& plan) {
      const auto* shared = plan->As<node::Shared>();
      return shared != nullptr ? pass(plan, *shared) : plan;
    });
  });
}

struct Uses {
  int count = 0;
  std::set<int> columns;
};

std::map<int, Uses> UsesOfShared(const PlanPtr& query) {
  std::map<int, Uses> uses;
  RewriteShared(query, [&](const PlanPtr& plan, const node::Shared& shared) {
    ++uses[shared.id].count;
    uses[shared.id].columns.insert(shared.columns.begin(), shared.columns.end());
    return plan;
  });
  return uses;
}

// A scan of its own gets the filters of each use, too.
bool IsCheapToRepeat(const PlanPtr& tree) {
  return !AnyNode(tree, [](const Plan& plan) {
    const bool is_simple =
        plan.inputs.empty() || plan.As<node::Project>() || plan.As<node::Filter>();
    return !is_simple || HasVolatile(plan) || RecursionOf(plan) != nullptr;
  });
}

// Equal only for trees that give the same. False if that cannot be told.
bool WriteFingerprint(const Plan& plan, ByteWriter& out) {
  out.PutText(DescribeNode(plan));
  out.Put(plan.inputs.size());
  for (const Attribute& attribute : plan.output) WriteType(out, attribute.type);
  if (const auto* scan = plan.As<node::Scan>()) {
    out.Put(reinterpret_cast<uintptr_t>(scan->table.get()));
    for (const int column : scan->columns) out.Put(column);
  }
  if (const auto* values = plan.As<node::Values>()) {
    for (const std::vector<Value>& row : values->rows) WriteValue(out, Value::Items(row));
  }
  if (const auto* shared = plan.As<node::Shared>()) {
    out.Put(shared->id);
    for (const int column : shared->columns) out.Put(column);
    return true;
  }
  std::vector<ColumnId> columns;
  for (const PlanPtr& input : plan.inputs) {
    if (!WriteFingerprint(*input, out)) return false;
    columns = Concat(std::move(columns), IdsOf(input->output));
  }
  for (const ExprPtr& expr : ExprsOf(plan)) {
    if (AnyOf(*expr, [](const Expr& part) { return part.is_volatile || part.plan != nullptr; }))
      return false;
    WriteExpr(out, BindToPlaces(expr, columns));
  }
  return true;
}

}  // namespace

PlanPtr InlineShared(const PlanPtr& query) {
  const std::map<int, Uses> uses = UsesOfShared(query);
  if (uses.empty()) return query;
  return RewriteShared(query, [&](const PlanPtr& plan, const node::Shared& shared) {
    if (uses.at(shared.id).count > 1 && !IsCheapToRepeat(plan->inputs[0])) return plan;
    const PlanPtr copy = WithNewIds(plan->inputs[0]);
    Exprs columns;
    for (const int place : shared.columns) columns.push_back(copy->output[place].AsExpr());
    return MakePlan(node::Project{columns}, {copy}, plan->output);
  });
}

PlanPtr NarrowShared(const PlanPtr& query) {
  const std::map<int, Uses> uses = UsesOfShared(query);
  if (uses.empty()) return query;
  std::map<int, PlanPtr> narrowed;
  return RewriteShared(query, [&](const PlanPtr& plan, node::Shared shared) {
    const std::set<int>& used = uses.at(shared.id).columns;
    const PlanPtr& whole = plan->inputs[0];
    if (used.size() == whole->output.size()) return plan;
    Attributes output;
    for (const int place : used) output.push_back(whole->output[place]);
    const PlanPtr input = narrowed.try_emplace(shared.id, Selected(whole, output)).first->second;
    for (int& place : shared.columns)
      place = static_cast<int>(std::distance(used.begin(), used.find(place)));
    return MakePlan(shared, {input}, plan->output);
  });
}

PlanPtr UnifySubqueries(const PlanPtr& query) {
  std::map<std::string, PlanPtr> known;
  return ForEachTree(query, [&](const PlanPtr& tree) {
    ByteWriter fingerprint;
    if (tree == query || tree->output.size() != 1 || !WriteFingerprint(*tree, fingerprint))
      return tree;
    return known.try_emplace(std::string(fingerprint.view()), tree).first->second;
  });
}

}  // namespace minispark::sql
