#pragma once

#include <memory>
#include <optional>

#include "driver/lineage.h"
#include "executor/sql/expr.h"
#include "executor/sql/key_filter.h"
#include "executor/sql/operator.h"

namespace minispark {
class Config;
}

namespace minispark::sql {

// Estimates. Only a scan may skip data, and it goes by the files themselves.
struct ColumnStatistics {
  // NULL if unknown.
  Value least;
  Value most;
  std::optional<double> distinct;
  // In a vector, with its text. 0 if unknown.
  double bytes_per_row = 0;
};

struct TableStatistics {
  double rows = 0;
  // As stored.
  double bytes = 0;
  // Empty, or one for each column.
  std::vector<ColumnStatistics> columns;
};

// Columns are named by their places in the table.
struct ScanRequest {
  std::shared_ptr<internal::Runtime> runtime;
  const Config& config;
  OperatorTag tag;
  internal::Where where;
  // What the batches are to hold. There may be none.
  std::vector<int> columns;

  // The rest is only for a table that `applies_filters`. Rows must pass all of these, which may use
  // other columns too.
  Exprs filters;
  std::vector<KeyFilterSpec> key_filters;
  // For the node's `shuffles`, where the key filters look.
  std::vector<internal::NodePtr> shuffles;

  // For EXPLAIN: the node is never run, and no job may be run to make it.
  bool dry = false;
};

// What a query can scan: files, rows in memory, a range, an RDD, a cached query. Thread-safe.
class Table {
 public:
  virtual ~Table() = default;

  // For EXPLAIN: "parquet /data/orders".
  virtual std::string Describe() const = 0;
  virtual const Schema& schema() const = 0;
  virtual const TableStatistics& statistics() const = 0;
  // The last columns, whose values are in the names of folders.
  virtual std::vector<std::string> partition_columns() const { return {}; }

  virtual bool applies_filters() const { return false; }
  // A node whose kernel is a BatchSource, with at least one partition.
  virtual internal::NodePtr Scan(const ScanRequest& request) const = 0;
};

using TablePtr = std::shared_ptr<const Table>;

}  // namespace minispark::sql
