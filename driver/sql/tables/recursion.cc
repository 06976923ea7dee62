#include "driver/sql/tables/recursion.h"

#include "common/columnar/sql_error.h"
#include "driver/api/rdd_narrow.h"
#include "driver/sql/optimizer/optimizer.h"
#include "driver/sql/optimizer/rewrite.h"
#include "driver/sql/planner/planner.h"
#include "executor/sql/operators/row_operators.h"

namespace minispark::sql {
namespace {

using internal::NodePtr;

bool Scans(const Plan& plan, const TablePtr& table) {
  return plan.As<node::Scan>() != nullptr && plan.As<node::Scan>()->table == table;
}

// The rows of finished stages, or without `batches` a stand-in for them.
class Levels : public Table {
 public:
  Levels(std::string name, Schema schema, double rows, NodePtr batches = nullptr)
      : name_(std::move(name)),
        schema_(std::move(schema)),
        statistics_{rows, rows * sizeof(int64_t) * schema_.size()},
        batches_(std::move(batches)) {}

  std::string Describe() const override { return "recursive CTE " + name_; }
  const Schema& schema() const override { return schema_; }
  const TableStatistics& statistics() const override { return statistics_; }

  NodePtr Scan(const ScanRequest& request) const override {
    if (batches_ == nullptr)
      ThrowUnsupported("a use of `" + name_ + "` in another recursive CTE within it");
    return ScanOf(batches_, request);
  }

 protected:
  NodePtr ScanOf(const NodePtr& batches, const ScanRequest& request) const {
    Exprs columns;
    for (const int place : request.columns)
      columns.push_back(MakeColumn(place, schema_[place].name, schema_[place].type));
    return internal::Derive({.operation = "Scan",
                             .where = request.where,
                             .partitions = batches->partitions,
                             .kernel = internal::kKernelId<ProjectOperator>,
                             .payload = internal::Serialize(request.tag, columns),
                             .parents = {batches}});
  }

 private:
  const std::string name_;
  const Schema schema_;
  const TableStatistics statistics_;
  const NodePtr batches_;
};

class AllLevels final : public Levels {
 public:
  explicit AllLevels(Recursion recursion)
      : Levels(recursion.name, recursion.previous->schema(), kAssumedRows),
        recursion_(std::move(recursion)) {}

  const Recursion& recursion() const { return recursion_; }

  NodePtr Scan(const ScanRequest& request) const override {
    if (request.dry)
      return std::make_shared<internal::Node>(request.runtime, internal::NodeSpec{.partitions = 1});
    Stages stages(request.runtime, request.config, request.where, /*dry=*/false);
    std::vector<NodePtr> levels;
    int64_t rows = 0;
    for (PlanPtr plan = recursion_.anchor;;) {
      Stage stage = stages.End(Planner(stages).Build(Optimize(plan, request.config)), {}, 1);
      stages.Run(stage);
      levels.push_back(stages.ReadSpread(stage).node);
      if (stage.summary->rows == 0) break;
      rows += stage.summary->rows;
      CheckLimits(std::ssize(levels), rows);
      if (rows >= recursion_.wanted_rows.value_or(INT64_MAX)) break;
      plan = StepAfter(std::make_shared<Levels>(
          recursion_.name, schema(), static_cast<double>(stage.summary->rows), levels.back()));
    }
    return ScanOf(
        internal::UnionNode(std::move(levels), internal::kKernelId<internal::ConcatKernel<Batch>>,
                            request.where),
        request);
  }

 private:
  static constexpr double kAssumedRows = 100'000;

  void CheckLimits(int64_t levels, int64_t rows) const {
    const std::string excess = "The recursive CTE `" + recursion_.name + "` has more than ";
    if (recursion_.most_levels >= 0 && levels > recursion_.most_levels) {
      throw SqlError("RECURSION_LEVEL_LIMIT_EXCEEDED",
                     excess + std::to_string(recursion_.most_levels) +
                         " levels. If it does end, give it a higher MAX RECURSION LEVEL, or raise "
                         "spark.sql.cteRecursionLevelLimit.");
    }
    if (recursion_.most_rows >= 0 && rows > recursion_.most_rows && !recursion_.wanted_rows) {
      throw SqlError("RECURSION_ROW_LIMIT_EXCEEDED",
                     excess + std::to_string(recursion_.most_rows) +
                         " rows. Add a LIMIT, or raise spark.sql.cteRecursionRowLimit.");
    }
  }

  PlanPtr StepAfter(const TablePtr& level) const {
    return ForEachTree(recursion_.step, [&](const PlanPtr& tree) {
      return RewriteUp(tree, [&](const PlanPtr& plan) {
        if (!Scans(*plan, recursion_.previous)) return plan;
        return MakePlan(node::Scan{level, plan->As<node::Scan>()->columns}, {}, plan->output);
      });
    });
  }

  const Recursion recursion_;
};

}  // namespace

TablePtr PreviousLevelTable(std::string name, Schema schema) {
  return std::make_shared<Levels>(std::move(name), std::move(schema), 0);
}

void CheckRecursion(const Recursion& recursion) {
  const auto is_misplaced = [&](const Plan& plan) {
    using enum node::JoinType;
    const auto recurs_in = [&](size_t input) {
      return AnyNode(plan.inputs[input],
                     [&](const Plan& leaf) { return Scans(leaf, recursion.previous); });
    };
    if (const auto* aggregate = plan.As<node::Aggregate>())
      return !aggregate->calls.empty() && recurs_in(0);
    const auto* join = plan.As<node::Join>();
    if (join == nullptr || join->type == kInner) return false;
    return ((join->type == kRight || join->type == kFull) && recurs_in(0)) ||
           (join->type != kRight && recurs_in(1));
  };
  if (!AnyNode(recursion.step, is_misplaced)) return;
  throw SqlError("INVALID_RECURSIVE_REFERENCE.PLACE",
                 "`" + recursion.name +
                     "` cannot use itself under an aggregate, on the padded side "
                     "of an outer join, or on the right of a semi or anti join.");
}

TablePtr RecursiveTable(Recursion recursion) {
  return std::make_shared<AllLevels>(std::move(recursion));
}

const Recursion* RecursionOf(const Plan& plan) {
  const auto* scan = plan.As<node::Scan>();
  const auto* table = scan == nullptr ? nullptr : dynamic_cast<const AllLevels*>(scan->table.get());
  return table == nullptr ? nullptr : &table->recursion();
}

}  // namespace minispark::sql
