#pragma once

#include "driver/sql/api/dataframe.h"

namespace minispark {
class Context;
}

namespace minispark::sql {
inline namespace api {

// As Spark's DataFrameReader. The files are listed by the last call.
class Reader {
 public:
  explicit Reader(std::shared_ptr<SessionState> session) : session_(std::move(session)) {}

  Reader& Format(const std::string& format);
  Reader& Option(const std::string& key, const std::string& value);
  // As in "id INT, name STRING". Without it, the schema is inferred.
  Reader& Schema(const std::string& columns);

  // Each is a file, a folder or a glob.
  DataFrame Load(const std::vector<std::string>& paths) const;
  DataFrame Parquet(const std::string& path) { return Format("parquet").Load({path}); }
  DataFrame Csv(const std::string& path) { return Format("csv").Load({path}); }
  DataFrame Json(const std::string& path) { return Format("json").Load({path}); }
  DataFrame Text(const std::string& path) { return Format("text").Load({path}); }

 private:
  std::shared_ptr<SessionState> session_;
  std::string format_;
  std::map<std::string, std::string> options_;
  std::optional<sql::Schema> schema_;
};

// The way in to SQL, as Spark's SparkSession. Each has its own settings, current database and
// temporary views, and a copy is the same session. Several threads may use it.
class Session {
 public:
  using Where = std::source_location;

  // `context` must outlive it and its DataFrames. `settings` go on top of the application's.
  explicit Session(const Context& context, const std::map<std::string, std::string>& settings = {});

  // One statement. A query is lazy, and any other runs now. `parameters` are what `:name` stands
  // for.
  DataFrame Sql(const std::string& text, const std::map<std::string, Column>& parameters = {},
                Where where = Where::current()) const;
  DataFrame Table(const std::string& name) const;
  Reader Read() const { return Reader(state_); }
  // One column, `id`, from `start` up to but without `end`.
  DataFrame Range(int64_t start, int64_t end, int64_t step = 1,
                  std::optional<int> partitions = {}) const;
  DataFrame Range(int64_t end) const { return Range(0, end); }

  // Of plain structs or tuples, with a name for each field. <minispark/sql.h> defines these two.
  template <class T>
  DataFrame CreateDataFrame(const std::vector<T>& rows, const Names& names = {}) const;
  template <class T>
  DataFrame CreateDataFrame(const Rdd<T>& rows, const Names& names = {}) const;
  DataFrame CreateDataFrame(const Schema& schema, const std::vector<Batch>& batches) const;

  // As SET does.
  void SetConf(const std::string& key, const std::string& value) const;
  std::optional<std::string> Conf(const std::string& key) const;

  // For the engine.
  SessionState& state() const { return *state_; }

 private:
  static Schema Named(Schema schema, const Names& names);
  // `kernel` turns the rows into batches.
  DataFrame FromNode(const std::shared_ptr<internal::Node>& rows, int kernel,
                     const Schema& schema) const;

  std::shared_ptr<SessionState> state_;
};

}  // namespace api
}  // namespace minispark::sql
