#pragma once

#include <map>

#include "driver/sql/optimizer/estimate.h"
#include "driver/sql/planner/stages.h"

namespace minispark::sql {

// A join above will drop the rows whose `column` is not among a finished stage's keys.
struct RuntimeFilter {
  ColumnId column = 0;
  Stage source;
  // A place among its `keys`.
  int key = 0;
  // If not, the stage may give other keys when it is run again, so its summary sets no bounds.
  bool is_repeatable = false;
};
using RuntimeFilters = std::vector<RuntimeFilter>;

// Chooses operators for a logical plan from the leaves up. Where a choice depends on the size of a
// stage, that stage is run first.
class Planner {
 public:
  explicit Planner(Stages& stages) : stages_(stages) {}

  // The stream has the plan's output.
  Stream Build(const PlanPtr& plan, const RuntimeFilters& filters = {});
  // Those of the scalar subqueries so far.
  const std::vector<StepPtr>& subqueries() const { return subqueries_; }

  // The rest is for planning joins.

  Stages& stages() { return stages_; }
  const Estimate& EstimateOf(const PlanPtr& plan) { return estimator_.Of(plan); }
  // Also runs its subqueries.
  ExprPtr Bind(const ExprPtr& expr, const std::vector<ColumnId>& columns);
  // Adds a column for each expression that is not one yet, and gives all their ids.
  std::vector<ColumnId> AddColumns(Stream& stream, const Exprs& exprs);
  Stream Filter(const Stream& input, const ExprPtr& condition, const Attributes& kept);
  // Whether what is being planned is so small that one task is to do it all.
  bool is_single_task() const { return is_single_task_; }
  Stream Coalesce(Stream input, int partitions);

 private:
  // Gives at least the columns of `kept`, and may give just those.
  Stream BuildSome(const PlanPtr& plan, const Attributes& kept, const RuntimeFilters& filters);
  // The input of an operator, which shuffles that unless it has one partition.
  Stream InputToShuffle(const Plan& plan, const RuntimeFilters& filters = {});
  Stream Scan(const Plan& scan, const ExprPtr& condition, const Attributes& kept,
              const RuntimeFilters& filters);
  Stream Project(const Stream& input, const Exprs& exprs, const Attributes& output);
  Stream SortEach(const Stream& input, const std::vector<SortKey>& keys);

  Stream Build(const Plan& plan, const node::Values& values, const RuntimeFilters& filters);
  Stream Build(const Plan& plan, const node::Project& project, const RuntimeFilters& filters);
  Stream Build(const Plan& plan, const node::Aggregate& aggregate, const RuntimeFilters& filters);
  Stream Build(const Plan& plan, const node::Union& all, const RuntimeFilters& filters);
  Stream Build(const Plan& plan, const node::Expand& expand, const RuntimeFilters& filters);
  Stream Build(const Plan& plan, const node::Sort& sort, const RuntimeFilters& filters);
  Stream Build(const Plan& plan, const node::Limit& limit, const RuntimeFilters& filters);
  Stream Build(const Plan& plan, const node::Window& window, const RuntimeFilters& filters);
  Stream Build(const Plan& plan, const node::Generate& generate, const RuntimeFilters& filters);
  Stream Build(const Plan& plan, const node::Repartition& repartition,
               const RuntimeFilters& filters);
  Stream Build(const Plan& plan, const node::Shared& shared, const RuntimeFilters& filters);

  template <class Node>
  Node Bound(Node node, const Stream& input);
  ExprPtr RunSubquery(const Expr& subquery);

  Stages& stages_;
  Estimator estimator_;
  std::map<int, Stage> shared_;
  std::map<PlanPtr, Value> subquery_values_;
  std::vector<StepPtr> subqueries_;
  bool is_single_task_ = false;
};

// In join_planner.cc. The stream has just the columns of `kept`.
Stream PlanJoin(Planner& planner, const Plan& join, const Attributes& kept,
                const RuntimeFilters& filters);

}  // namespace minispark::sql
