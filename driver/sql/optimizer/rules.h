// The optimizer's rules and passes, by the file that has them. optimizer.cc sets their order.
#pragma once

#include "driver/sql/optimizer/estimate.h"
#include "driver/sql/optimizer/rewrite.h"

namespace minispark {
class Config;
}

namespace minispark::sql {

// simplify.cc

// Folds constants and simplifies logic. What fails to fold stays, to fail only if a row gets there.
std::optional<PlanPtr> SimplifyExpressions(const Plan& plan);
// Whether, if all those columns are NULL, the expression surely is NULL, or surely is not TRUE.
bool IsNullWithout(const ExprPtr& expr, const ColumnSet& columns);
bool RejectsNulls(const ExprPtr& condition, const ColumnSet& columns);

// merge.cc

std::optional<PlanPtr> MergeFilters(const Plan& plan);
std::optional<PlanPtr> MergeProjects(const Plan& plan);
std::optional<PlanPtr> MergeLimits(const Plan& plan);
std::optional<PlanPtr> MergeUnions(const Plan& plan);
// It brings a Limit next to its Sort.
std::optional<PlanPtr> PushLimitThroughProject(const Plan& plan);
// A recursive CTE right under a Limit stops once it has enough rows.
std::optional<PlanPtr> LimitRecursion(const Plan& plan);
// A Filter of TRUE, or a Project of just its input.
std::optional<PlanPtr> RemoveIdleNode(const Plan& plan);
// One whose order a Sort or a Join above it loses.
std::optional<PlanPtr> RemoveNeedlessSort(const Plan& plan);
// One of rows that are distinct already.
std::optional<PlanPtr> RemoveNeedlessDistinct(const Plan& plan);
std::optional<PlanPtr> PropagateEmptiness(const Plan& plan);
// A single join is a left join if no row can have two partners.
std::optional<PlanPtr> RelaxSingleJoin(const Plan& plan);
// Whether no row of the join's left has two partners.
bool HasOnePartnerAtMost(const Plan& join);

// pushdown.cc

// The outputs of the node on which a condition may as well be tested in that input, and what they
// are there. Nothing if not even a condition without columns may.
std::optional<Substitution> ColumnsBelow(const Plan& plan, const Plan& input);
// Frees the conditions that come before the first volatile one.
std::optional<PlanPtr> SplitVolatileFilter(const Plan& plan);
// Where a Filter or a Join above would drop the padded rows.
std::optional<PlanPtr> MakeOuterJoinsInner(const Plan& plan);
std::optional<PlanPtr> PushFilter(const Plan& plan);
std::optional<PlanPtr> PushJoinCondition(const Plan& plan);
// Adds conditions on single tables that follow from equalities and from ORs, to be pushed down.
PlanPtr InferFilters(const PlanPtr& tree);

// decorrelate.cc

// Turns lateral joins and subqueries into joins, but for scalar ones that use no outer column. The
// trees of its subqueries have been through this already.
PlanPtr Decorrelate(const PlanPtr& tree);

// aggregates.cc

// Computes equal calls once, and an average from the sum that is there anyway.
PlanPtr ShareAggregateCalls(const PlanPtr& tree, const Config& config);
PlanPtr SplitDistinctAggregates(const PlanPtr& tree, const Config& config);

// early_aggregates.cc

PlanPtr AggregateEarly(const PlanPtr& tree, Estimator& estimator, const Config& config);

// grouping_sets.cc

// The rows of `plan`, which is `aggregate` over `expand`. Its calls are decomposable, and use the
// columns of the Expand's input. Nothing if that would not pay. `lower` rewrites the first
// Aggregate.
std::optional<PlanPtr> CascadeGroupingSets(const Plan& plan, const node::Aggregate& aggregate,
                                           const Plan& expand, Estimator& estimator,
                                           const Config& config, const Pass& lower);

// join_order.cc

// The tree's columns have been pruned.
PlanPtr OrderJoins(const PlanPtr& tree, Estimator& estimator);

// windows.cc

// Tells each Window if a Filter above passes only its first ranks.
PlanPtr LimitRanks(const PlanPtr& tree);
// Turns a Window of sums and the like over all rows, which one task would take, into an Aggregate
// and a Join.
PlanPtr JoinWithTotals(const PlanPtr& query, Estimator& estimator, const Config& config);

// prune.cc

PlanPtr PruneColumns(const PlanPtr& tree);

// sharing.cc. These take a whole query.

// Dissolves a Shared node that is used once, or that costs less to compute again than to keep.
PlanPtr InlineShared(const PlanPtr& query);
// Drops the rows of a shared plan that none of its uses keeps. `push_down` moves filters in a tree.
PlanPtr FilterShared(const PlanPtr& query, const Pass& push_down);
// Drops the columns of a shared plan that none of its uses reads.
PlanPtr NarrowShared(const PlanPtr& query);
// Gives equal subqueries the same pointer.
PlanPtr UnifySubqueries(const PlanPtr& query);
// Computes a large Aggregate once, if the query spells it out several times.
PlanPtr ShareEqualAggregates(const PlanPtr& query, Estimator& estimator);

}  // namespace minispark::sql
