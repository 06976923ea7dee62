#include "driver/sql/tables/rdd_tables.h"

#include <numeric>

#include "driver/api/context.h"
#include "driver/sql/optimizer/estimate.h"
#include "driver/sql/planner/query.h"
#include "executor/sql/sources/batch_sources.h"
#include "executor/sql/sources/struct_rows.h"

namespace minispark::sql {
namespace {

using internal::kKernelId;
using internal::NodePtr;

NodePtr ScanNode(const NodePtr& input, bool packed, const ScanRequest& request) {
  return internal::NarrowNode<RddScan>(input, "Scan", request.where, /*keeps_keys=*/false,
                                       internal::Serialize(request.tag, request.columns, packed));
}

class NodeTable : public Table {
 public:
  NodeTable(std::string description, Schema schema, TableStatistics statistics, NodePtr batches,
            bool packed)
      : description_(std::move(description)),
        schema_(std::move(schema)),
        statistics_(std::move(statistics)),
        batches_(std::move(batches)),
        packed_(packed) {}

  std::string Describe() const override { return description_; }
  const Schema& schema() const override { return schema_; }
  const TableStatistics& statistics() const override { return statistics_; }
  NodePtr Scan(const ScanRequest& request) const override {
    return ScanNode(batches_, packed_, request);
  }

 private:
  const std::string description_;
  const Schema schema_;
  const TableStatistics statistics_;
  const NodePtr batches_;
  const bool packed_;
};

// Its rows come from no code of the user's.
class FixedTable final : public NodeTable {
 public:
  using NodeTable::NodeTable;
};

NodePtr BatchesOf(const NodePtr& rows, int kernel) {
  return internal::Derive(
      {.where = rows->where, .partitions = rows->partitions, .kernel = kernel, .parents = {rows}});
}

class CachedQuery : public CachedTable {
 public:
  CachedQuery(std::shared_ptr<Query> query, const PlanPtr& plan, StorageLevel level)
      : query_(std::move(query)), schema_(SchemaOf(plan->output)), level_(level) {
    Estimator estimator;
    const Estimate& estimate = estimator.Of(plan);
    statistics_ = {.rows = estimate.rows, .bytes = estimate.bytes()};
    for (const Attribute& attribute : plan->output) {
      const ColumnEstimate& column = estimate.columns.at(attribute.id);
      statistics_.columns.push_back(
          {.distinct = column.distinct, .bytes_per_row = column.bytes_per_row});
    }
  }

  std::string Describe() const override { return "cached query"; }
  const Schema& schema() const override { return schema_; }
  const TableStatistics& statistics() const override { return statistics_; }

  NodePtr Scan(const ScanRequest& request) const override {
    const std::lock_guard lock(mutex_);
    if (packed_ == nullptr && request.dry) {
      return std::make_shared<internal::Node>(request.runtime, internal::NodeSpec{.partitions = 1});
    }
    if (packed_ == nullptr) {
      packed_ = NodeAfter(query_, kKernelId<PackKernel>, "Cache", request.where);
      Rdd<std::string>(packed_).Persist(level_);
    }
    return ScanNode(packed_, /*packed=*/true, request);
  }

  void Unpersist() override {
    const std::lock_guard lock(mutex_);
    level_ = StorageLevel::kNone;
    if (packed_ != nullptr) internal::Unpersist(*packed_);
  }

  bool is_persisted() const override {
    const std::lock_guard lock(mutex_);
    return level_ != StorageLevel::kNone;
  }

  TablePtr Checkpoint() const override {
    const NodePtr packed =
        NodeAfter(query_, kKernelId<PackKernel>, "Checkpoint", internal::Where::current());
    Rdd<std::string>(packed).Checkpoint();
    return std::make_shared<NodeTable>("checkpoint", schema_, statistics_, packed, /*packed=*/true);
  }

 private:
  const std::shared_ptr<Query> query_;
  const Schema schema_;
  TableStatistics statistics_;

  mutable std::mutex mutex_;
  StorageLevel level_;
  mutable NodePtr packed_;
};

}  // namespace

TablePtr MemoryTable(const Context& context, Schema schema, const std::vector<Batch>& batches) {
  TableStatistics statistics;
  std::vector<std::string> packed;
  for (const Batch& batch : batches) {
    statistics.rows += batch.rows;
    statistics.bytes += batch.Bytes();
    packed.push_back(Pack(batch));
  }
  const int partitions = std::clamp<int>(packed.size(), 1, context.DefaultParallelism());
  return std::make_shared<FixedTable>("rows in memory", std::move(schema), statistics,
                                      context.Parallelize(packed, partitions).node(),
                                      /*packed=*/true);
}

TablePtr RangeTable(const Context& context, int64_t start, int64_t end, int64_t step,
                    std::optional<int> partitions) {
  const NodePtr numbers = context.Range(start, end, step, partitions).node();
  const double rows = std::max(0.0, std::ceil(static_cast<double>(Int128{end} - start) / step));
  const ColumnStatistics id{Value::Integer(std::min(start, end)),
                            Value::Integer(std::max(start, end)), rows, sizeof(int64_t)};
  return std::make_shared<FixedTable>(
      "range(" + std::to_string(start) + ", " + std::to_string(end) + ", " + std::to_string(step) +
          ")",
      Schema{{"id", TypeId::kLong, false}}, TableStatistics{rows, rows * id.bytes_per_row, {id}},
      BatchesOf(numbers, kKernelId<RowsToBatches<int64_t>>), /*packed=*/false);
}

TableStatistics UnknownStatistics(const Schema& schema) {
  constexpr double kAssumedRows = 1e9;
  return {kAssumedRows, kAssumedRows * sizeof(int64_t) * schema.size()};
}

TablePtr BatchTable(const NodePtr& batches, Schema schema) {
  const TableStatistics statistics = UnknownStatistics(schema);
  return std::make_shared<NodeTable>("RDD", std::move(schema), statistics, batches,
                                     /*packed=*/false);
}

TablePtr RddTable(const NodePtr& rows, int kernel, Schema schema) {
  return BatchTable(BatchesOf(rows, kernel), std::move(schema));
}

bool HasFixedRows(const Table& table) {
  return table.applies_filters() || dynamic_cast<const FixedTable*>(&table) != nullptr;
}

NodePtr NodeAfter(const std::shared_ptr<Query>& query, int kernel, const char* operation,
                  internal::Where where, std::string payload) {
  const NodePtr batches = query->Start();
  return internal::Derive({.operation = operation,
                           .where = where,
                           .partitions = batches->partitions,
                           .kernel = kernel,
                           .payload = std::move(payload),
                           .parents = {batches},
                           .resource = query});
}

std::shared_ptr<CachedTable> CacheQuery(std::shared_ptr<Query> query, const PlanPtr& plan,
                                        StorageLevel level) {
  return std::make_shared<CachedQuery>(std::move(query), plan, level);
}

std::shared_ptr<CachedTable> CacheReadBy(const Plan& plan) {
  const auto* scan = plan.As<node::Scan>();
  if (scan == nullptr) return nullptr;
  return std::dynamic_pointer_cast<CachedTable>(std::const_pointer_cast<Table>(scan->table));
}

Schema SchemaOf(const Attributes& attributes) {
  Schema schema;
  for (const Attribute& column : attributes) {
    schema.push_back({column.name, column.type, column.nullable, column.metadata});
  }
  return schema;
}

PlanPtr ScanAs(const TablePtr& table, Attributes output) {
  std::vector<int> columns(output.size());
  std::iota(columns.begin(), columns.end(), 0);
  return MakePlan(node::Scan{table, std::move(columns)}, {}, std::move(output));
}

}  // namespace minispark::sql
