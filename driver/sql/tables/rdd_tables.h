// The tables that are not files.
#pragma once

#include <functional>

#include "driver/sql/plan.h"
#include "driver/sql/table.h"

namespace minispark {
class Context;
enum class StorageLevel;
}  // namespace minispark

namespace minispark::sql {

class Query;

TablePtr MemoryTable(const Context& context, Schema schema, const std::vector<Batch>& batches);

TablePtr RangeTable(const Context& context, int64_t start, int64_t end, int64_t step,
                    std::optional<int> partitions);

// What counts as large, until a stage has measured it.
TableStatistics UnknownStatistics(const Schema& schema);
// Of a node that gives batches, and of one whose rows `kernel` turns into batches.
TablePtr BatchTable(const internal::NodePtr& batches, Schema schema);
TablePtr RddTable(const internal::NodePtr& rows, int kernel, Schema schema);

// Whether every scan surely gives the same rows: of files, of a range and of rows in memory.
bool HasFixedRows(const Table& table);

// Runs all but the query's last stage, and gives a node that applies `kernel` to its batches.
internal::NodePtr NodeAfter(const std::shared_ptr<Query>& query, int kernel, const char* operation,
                            internal::Where where, std::string payload = {});

// A query's result, which the first scan computes and the runtime then keeps.
class CachedTable : public Table {
 public:
  // Frees it. Later scans compute the rows each time.
  virtual void Unpersist() = 0;
  virtual bool is_persisted() const = 0;
  // Computes it now into the checkpoint folder. The result holds on to nothing of the query.
  virtual TablePtr Checkpoint() const = 0;
};

// `plan` is the optimized one that `query` runs.
std::shared_ptr<CachedTable> CacheQuery(std::shared_ptr<Query> query, const PlanPtr& plan,
                                        StorageLevel level);

// The cache of which the plan gives all rows and columns, or null.
std::shared_ptr<CachedTable> CacheReadBy(const Plan& plan);

Schema SchemaOf(const Attributes& attributes);
// All of the table's columns, as `output`.
PlanPtr ScanAs(const TablePtr& table, Attributes output);

}  // namespace minispark::sql
