// Decides what the trees of a query compute once for several uses.
#include <algorithm>

#include "driver/sql/optimizer/print.h"
#include "driver/sql/optimizer/rules.h"
#include "driver/sql/tables/recursion.h"
#include "executor/sql/harmless.h"

namespace minispark::sql {
namespace {

// An Aggregate of fewer rows costs less to repeat than a stage to share it.
constexpr double kLeastSharedRows = 20'000;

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

// For each column of the shared plan that the condition tests alone: that test, on that column.
Substitution TestsOfColumns(const ExprPtr& condition, const Plan& use) {
  Exprs inside;
  for (const int place : use.As<node::Shared>()->columns)
    inside.push_back(use.inputs[0]->output[place].AsExpr());
  const Substitution columns = Defining(use.output, inside);
  Substitution tests;
  for (const ExprPtr& conjunct : ConjunctsOf(condition)) {
    const ExprPtr test = Substitute(conjunct, columns);
    const std::vector<ColumnId> used = ColumnsOf(*test);
    if (used.size() != 1 || !IsHarmless(*test) ||
        AnyOf(*test, [](const Expr& part) { return part.plan != nullptr; })) {
      continue;
    }
    tests[used[0]] = MakeAnd(Concat(ConjunctsOf(tests[used[0]]), {test}));
  }
  return tests;
}

// The conditions that each shared plan may as well apply, since all its uses test those columns.
std::map<int, Exprs> CommonTests(const PlanPtr& query) {
  std::map<int, std::map<ColumnId, Exprs>> tests;
  ForEachNode(query, [&](const Plan& plan) {
    const auto* filter = plan.As<node::Filter>();
    const auto* shared = filter != nullptr ? plan.inputs[0]->As<node::Shared>() : nullptr;
    if (shared == nullptr) return;
    for (const auto& [column, test] : TestsOfColumns(filter->condition, *plan.inputs[0]))
      tests[shared->id][column].push_back(test);
  });
  if (tests.empty()) return {};
  std::map<int, Exprs> common;
  for (const auto& [id, uses] : UsesOfShared(query)) {
    for (const auto& [column, of_uses] : tests[id]) {
      if (std::ssize(of_uses) == uses.count) common[id].push_back(MakeOr(of_uses));
    }
  }
  return common;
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

// Empty unless it is an Aggregate that is worth sharing.
std::string FingerprintOfAggregate(const Plan& plan, Estimator& estimator) {
  ByteWriter out;
  const bool has_one = plan.As<node::Aggregate>() &&
                       estimator.Of(plan.inputs[0]).rows >= kLeastSharedRows &&
                       WriteFingerprint(plan, out);
  return has_one ? std::string(out.view()) : "";
}

}  // namespace

PlanPtr InlineShared(const PlanPtr& query) {
  const std::map<int, Uses> uses = UsesOfShared(query);
  if (uses.empty()) return query;
  return RewriteShared(query, [&](const PlanPtr& plan, const node::Shared& shared) {
    const bool stays = uses.at(shared.id).count > 1 && !IsCheapToRepeat(plan->inputs[0]);
    return stays ? plan : Unshared(*plan);
  });
}

PlanPtr FilterShared(const PlanPtr& query, const Pass& push_down) {
  // Each round may bring filters to the plans that are shared one level further in.
  std::set<int> done;
  for (PlanPtr result = query;;) {
    std::map<int, Exprs> tests = CommonTests(result);
    std::erase_if(tests, [&](const auto& entry) { return !done.insert(entry.first).second; });
    if (tests.empty()) return result;
    std::map<int, PlanPtr> filtered;
    result = RewriteShared(result, [&](const PlanPtr& plan, const node::Shared& shared) {
      if (!tests.contains(shared.id)) return plan;
      PlanPtr& input = filtered[shared.id];
      if (input == nullptr) input = push_down(Filtered(plan->inputs[0], tests[shared.id]));
      return WithInputs(*plan, {input});
    });
  }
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

PlanPtr ShareEqualAggregates(const PlanPtr& query, Estimator& estimator) {
  std::map<std::string, int> counts;
  ForEachNode(query, [&](const Plan& plan) { ++counts[FingerprintOfAggregate(plan, estimator)]; });
  std::erase_if(counts, [](const auto& entry) { return entry.first.empty() || entry.second < 2; });
  if (counts.empty()) return query;
  std::map<std::string, PlanPtr> first_uses;
  const Pass share = [&](const PlanPtr& plan) {
    const std::string fingerprint = FingerprintOfAggregate(*plan, estimator);
    if (!counts.contains(fingerprint)) return RewriteInputs(plan, share);
    PlanPtr& first = first_uses[fingerprint];
    if (first == nullptr) first = AsShared(plan);
    return MakePlan(first->node, first->inputs, plan->output);
  };
  return ForEachTree(query, share);
}

}  // namespace minispark::sql
