// What a Session and its DataFrames share. Thread-safe.
#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "driver/sql/catalog/relations.h"
#include "driver/sql/planner/query.h"
#include "executor/blocks/cached_block.h"

namespace minispark::sql {

class SessionState : public std::enable_shared_from_this<SessionState> {
 public:
  using Settings = std::map<std::string, std::string>;

  // `settings` go on top of the application's.
  SessionState(const Context& context, const Settings& settings);

  const Context& context() const { return context_; }
  Relations& relations() { return relations_; }

  // As they are now. A later `Set` does not change them.
  std::shared_ptr<const Config> config() const;
  // Spark lets a program keep any key, also under "spark.". Such a one means nothing to the engine.
  static bool IsNote(const std::string& key);
  static bool IsChangeable(const std::string& key);
  void Set(const std::string& key, const std::string& value);
  // Back to how the session began. All of them if the key is empty.
  void Reset(const std::string& key);
  // What is set, else the default.
  std::optional<std::string> Get(const std::string& key) const;
  Settings AllSettings() const;
  std::string time_zone() const;
  // The format in lower case, or the default one if it is empty.
  std::string FormatOr(const std::string& format) const;
  // SQL text with the values of settings in place of each `${key}`.
  std::string Substituted(const std::string& text) const;

  // Optimizes the plan, and runs nothing yet.
  std::shared_ptr<Query> Prepare(const PlanPtr& plan, internal::Where where) const;
  std::shared_ptr<CachedTable> Cache(const PlanPtr& plan,
                                     StorageLevel level = StorageLevel::kMemoryAndDisk) const;
  TablePtr Open(const FileSource& files) const;
  // The same files of a table from `Open`, read under the settings of now.
  TablePtr UnderSettings(const TablePtr& table) const;
  // False if the mode is to ignore what is there.
  bool Write(const FileTarget& target, const PlanPtr& plan, internal::Where where);
  // Those of one group, or all of the application.
  void CancelJobs(const std::optional<std::string>& group = {}) const;

 private:
  const Context& context_;
  const std::shared_ptr<internal::Runtime> runtime_;
  const std::shared_ptr<const Config> initial_;
  Relations relations_;

  mutable std::mutex mutex_;
  std::shared_ptr<const Config> config_;

  Settings notes_;
};

// The same columns by the same names, but scanned from a table that has the query's result.
AnalyzedPtr ReadingFrom(const TablePtr& table, const Analyzed& query);

}  // namespace minispark::sql
