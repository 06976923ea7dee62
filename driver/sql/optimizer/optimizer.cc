#include "driver/sql/optimizer/optimizer.h"

#include "driver/sql/delta/snapshot_scope.h"
#include "driver/sql/optimizer/file_columns.h"
#include "driver/sql/optimizer/rules.h"

namespace minispark::sql {
namespace {

// These are right for a plan that still uses outer columns.
PlanPtr Normalize(const PlanPtr& tree) {
  return ApplyRules(BindFileColumns(tree),
                    {SimplifyExpressions, MergeLimits, PushLimitThroughProject});
}

PlanPtr PushDown(const PlanPtr& tree) {
  return ApplyRules(
      tree, {SimplifyExpressions, RemoveIdleNode, PropagateEmptiness, MergeFilters, MergeProjects,
             MergeLimits, MergeUnions, PushLimitThroughProject, LimitRecursion, RemoveNeedlessSort,
             RemoveNeedlessDistinct, RelaxSingleJoin, SplitVolatileFilter, MakeOuterJoinsInner,
             PushFilter, PushJoinCondition});
}

PlanPtr InferAndPushDown(const PlanPtr& tree) {
  return PushDown(InferFilters(BindFieldColumns(PushDown(tree))));
}

// Each round reaches the plans that are shared one level further in.
PlanPtr PruneAllTrees(PlanPtr query) {
  while (true) {
    const PlanPtr pruned = ForEachTree(query, PruneColumns);
    query = NarrowShared(pruned);
    if (query == pruned) return query;
  }
}

}  // namespace

PlanPtr Optimize(const PlanPtr& plan, const Config& config) {
  PlanPtr query = ForEachTree(ForEachTree(delta::PinSnapshots(plan), Normalize), Decorrelate);
  query = FilterShared(ForEachTree(InlineShared(query), InferAndPushDown), InferAndPushDown);
  Estimator estimator;
  query = ForEachTree(PruneAllTrees(query), [&](PlanPtr tree) {
    tree = SplitDistinctAggregates(ShareAggregateCalls(tree, config), config);
    return AggregateEarly(OrderJoins(tree, estimator), estimator, config);
  });
  query = ForEachTree(InlineShared(query), [](const PlanPtr& tree) {
    return PruneColumns(ApplyRules(tree, {RemoveIdleNode, MergeProjects}));
  });
  query = UnifySubqueries(JoinWithTotals(query, estimator, config));
  query = ForEachTree(ShareEqualAggregates(query, estimator), LimitRanks);
  return MakePlan(query->node, query->inputs, plan->output);
}

}  // namespace minispark::sql
