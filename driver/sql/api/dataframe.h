#pragma once

#include <map>
#include <source_location>

#include "common/columnar/vector.h"
#include "driver/sql/api/column.h"
#include "executor/blocks/cached_block.h"

namespace minispark {
template <class T>
class Rdd;
namespace internal {
struct Node;
}
}  // namespace minispark

namespace minispark::sql {

struct Analyzed;
class SessionState;
namespace ast {
struct Relation;
}

inline namespace api {

class GroupedData;
class Writer;

using Names = std::vector<std::string>;
// Its columns' types say which accessor of each value applies.
using Row = std::vector<Value>;

enum class JoinKind { kInner, kLeft, kRight, kFull, kSemi, kAnti };

// A cheap handle on a query. Transformations are lazy, but check names and types at once. Actions
// block. Errors are thrown as SqlError. Several threads may use it.
class DataFrame {
 public:
  using Where = std::source_location;

  // The column of this very DataFrame, which tells the sides of a join apart.
  Column operator[](const std::string& name) const;

  template <class... Items>
  DataFrame Select(const Items&... items) const {
    return SelectAll(Columns::Of(items...));
  }
  DataFrame Filter(const Column& condition) const;
  // The condition as SQL text.
  DataFrame Filter(const std::string& condition) const { return Filter(SqlExpr(condition)); }
  DataFrame Filter(const char* condition) const { return Filter(SqlExpr(condition)); }
  // Replaces the column of that name, or else comes last.
  DataFrame WithColumn(const std::string& name, const Column& value) const;
  // This and `Drop` ignore a column that is not there.
  DataFrame WithColumnRenamed(const std::string& old_name, const std::string& new_name) const;
  template <class... Items>
  DataFrame Drop(const Items&... items) const {
    return DropAll(Columns::Of(items...));
  }
  // New names for all columns.
  DataFrame ToDF(const Names& names) const;
  // A qualifier for its columns, as in Col("alias.id").
  DataFrame As(const std::string& alias) const;

  DataFrame Join(const DataFrame& right, const Column& condition,
                 JoinKind kind = JoinKind::kInner) const;
  // On columns that both sides have, which then appear once.
  DataFrame Join(const DataFrame& right, const Names& columns,
                 JoinKind kind = JoinKind::kInner) const;
  DataFrame Join(const DataFrame& right, std::initializer_list<std::string> columns,
                 JoinKind kind = JoinKind::kInner) const {
    return Join(right, Names(columns), kind);
  }
  template <std::convertible_to<std::string> Name>
  DataFrame Join(const DataFrame& right, const Name& column,
                 JoinKind kind = JoinKind::kInner) const {
    return Join(right, Names{column}, kind);
  }
  DataFrame CrossJoin(const DataFrame& right) const { return Join(right, Names()); }

  template <class... Keys>
  GroupedData GroupBy(const Keys&... keys) const;
  template <class... Keys>
  GroupedData Rollup(const Keys&... keys) const;
  template <class... Keys>
  GroupedData Cube(const Keys&... keys) const;
  // Of all rows as one group.
  template <class... Aggregates>
  DataFrame Agg(const Aggregates&... aggregates) const;
  // A row for each of the columns `values`, with `ids`, that column's name and its value. Without
  // `values`, for each column that is not among `ids`.
  DataFrame Unpivot(const Names& ids, const Names& values, const std::string& name_column,
                    const std::string& value_column) const;

  template <class... Keys>
  DataFrame OrderBy(const Keys&... keys) const {
    return Sorted(Columns::Of(keys...), /*global=*/true);
  }
  template <class... Keys>
  DataFrame SortWithinPartitions(const Keys&... keys) const {
    return Sorted(Columns::Of(keys...), /*global=*/false);
  }
  DataFrame Limit(int rows) const;
  DataFrame Offset(int rows) const;
  DataFrame Distinct() const { return DropDuplicates({}); }
  // One row for each value of these columns.
  DataFrame DropDuplicates(const Names& columns) const;
  DataFrame Sample(double fraction, std::optional<int64_t> seed = {}) const;

  // As in Spark, the two unions keep duplicates.
  DataFrame Union(const DataFrame& other) const;
  DataFrame UnionByName(const DataFrame& other, bool allow_missing_columns = false) const;
  DataFrame Intersect(const DataFrame& other) const;
  DataFrame IntersectAll(const DataFrame& other) const;
  DataFrame Except(const DataFrame& other) const;
  DataFrame ExceptAll(const DataFrame& other) const;

  // Such as "broadcast", "merge" or "shuffle_hash", for a join that this is a side of.
  DataFrame Hint(const std::string& name) const;
  // By the hash of the keys, or evenly if there are none.
  template <class... Keys>
  DataFrame Repartition(int partitions, const Keys&... keys) const {
    return Repartitioned(partitions, Columns::Of(keys...), /*shuffles=*/true);
  }
  DataFrame Coalesce(int partitions) const { return Repartitioned(partitions, {}, false); }

  // Marks this DataFrame and gives it back. The first action computes its rows, and the executors
  // keep them for it and for what is derived from it from now on.
  DataFrame Persist(StorageLevel level) const;
  DataFrame Cache() const { return Persist(StorageLevel::kMemoryAndDisk); }
  DataFrame Unpersist() const;

  void CreateOrReplaceTempView(const std::string& name) const;
  Writer Write() const;

  sql::Schema Schema() const;
  Names ColumnNames() const;

  int64_t Count(Where where = Where::current()) const;
  std::vector<Row> Collect(Where where = Where::current()) const;
  // As plain structs or tuples whose fields are the columns in order, or as the values of the only
  // column. A field that may be NULL must be a std::optional. <minispark/sql.h> defines these two.
  template <class T>
  std::vector<T> Collect(Where where = Where::current()) const;
  // It runs all but the last stage now.
  template <class T>
  Rdd<T> ToRdd(Where where = Where::current()) const;
  std::vector<Batch> CollectBatches(Where where = Where::current()) const;

  // As Spark's `show`. Longer values are cut to `truncate` characters, unless that is 0.
  std::string ShowString(int rows = 20, int truncate = 20, Where where = Where::current()) const;
  void Show(int rows = 20, int truncate = 20, Where where = Where::current()) const;
  // The first plan. Once it was collected, the plan that ran, with each operator's rows and time.
  std::string ExplainString() const;
  void Explain() const;

  // For the engine.
  DataFrame(std::shared_ptr<SessionState> session, std::shared_ptr<const Analyzed> analyzed);
  DataFrame(const std::shared_ptr<SessionState>& session,
            const std::shared_ptr<const ast::Relation>& relation);
  const std::shared_ptr<SessionState>& session() const;
  std::shared_ptr<const ast::Relation> relation() const;

 private:
  struct State;

  // What is cached, if it is.
  std::shared_ptr<const Analyzed> Current() const;
  template <class Node>
  DataFrame Then(Node node) const;
  template <class Node>
  DataFrame Then(Node node, const DataFrame& other) const;

  DataFrame SelectAll(const Columns& items) const;
  DataFrame DropAll(const Columns& items) const;
  DataFrame Sorted(const Columns& keys, bool global) const;
  DataFrame Repartitioned(int partitions, const Columns& keys, bool shuffles) const;
  // With these types, as an INSERT would convert them.
  DataFrame StoredAs(const sql::Schema& schema) const;
  // `kernel` takes its batches.
  std::shared_ptr<internal::Node> ToNode(int kernel, Where where) const;

  std::shared_ptr<State> state_;
};

class GroupedData {
 public:
  enum class Kind { kPlain, kRollup, kCube };

  GroupedData(DataFrame input, Columns keys, Kind kind)
      : input_(std::move(input)), keys_(std::move(keys)), kind_(kind) {}

  // The keys, and then these.
  template <class... Aggregates>
  DataFrame Agg(const Aggregates&... aggregates) const {
    return Aggregate(Columns::Of(aggregates...));
  }
  DataFrame Count() const { return Agg(api::Count(Lit(1)).As("count")); }

  // `Agg` then gives a column for each of these values of `column`. Without any, it runs a query
  // now to find them all, and sorts them.
  GroupedData Pivot(const Column& column, const std::vector<Column>& values = {}) const;
  template <std::convertible_to<std::string> Name>
  GroupedData Pivot(const Name& column, const std::vector<Column>& values = {}) const {
    return Pivot(Col(column), values);
  }

 private:
  DataFrame Aggregate(const Columns& aggregates) const;

  DataFrame input_;
  Columns keys_;
  Kind kind_;
  std::optional<Column> pivot_;
  Columns pivot_values_;
};

// As Spark's DataFrameWriter. The format is Parquet unless another is named.
class Writer {
 public:
  using Where = std::source_location;

  explicit Writer(DataFrame rows) : rows_(std::move(rows)) {}

  Writer& Format(const std::string& format);
  // "error", which is the default, "append", "overwrite" or "ignore".
  Writer& Mode(const std::string& mode);
  Writer& Option(const std::string& key, const std::string& value);
  Writer& PartitionBy(const Names& columns);

  void Save(const std::string& path, Where where = Where::current()) const;
  void Parquet(const std::string& path, Where where = Where::current()) {
    Format("parquet").Save(path, where);
  }
  void Csv(const std::string& path, Where where = Where::current()) {
    Format("csv").Save(path, where);
  }
  void Json(const std::string& path, Where where = Where::current()) {
    Format("json").Save(path, where);
  }
  // To a table of the catalog. Appending matches columns by name.
  void SaveAsTable(const std::string& name, Where where = Where::current()) const;

 private:
  DataFrame rows_;
  std::string format_;
  std::string mode_ = "error";
  std::map<std::string, std::string> options_;
  Names partition_columns_;
};

template <class... Keys>
GroupedData DataFrame::GroupBy(const Keys&... keys) const {
  return {*this, Columns::Of(keys...), GroupedData::Kind::kPlain};
}

template <class... Keys>
GroupedData DataFrame::Rollup(const Keys&... keys) const {
  return {*this, Columns::Of(keys...), GroupedData::Kind::kRollup};
}

template <class... Keys>
GroupedData DataFrame::Cube(const Keys&... keys) const {
  return {*this, Columns::Of(keys...), GroupedData::Kind::kCube};
}

template <class... Aggregates>
DataFrame DataFrame::Agg(const Aggregates&... aggregates) const {
  return GroupBy().Agg(aggregates...);
}

}  // namespace api
}  // namespace minispark::sql
