#pragma once

#include <functional>
#include <unordered_set>

#include "driver/sql/api/session_state.h"
#include "driver/sql/delta/log.h"
#include "driver/sql/delta/snapshot_scope.h"
#include "executor/sql/formats/options.h"

namespace minispark::sql::delta {

// For DESCRIBE HISTORY.
struct Operation {
  std::string name;
  Properties parameters;
  std::map<std::string, int64_t> metrics;
};

// The options with which every reader of a Parquet file gets the same moments, whatever the
// settings say.
FileOptions ExactTimes();

// One change of a table, which nobody sees before it is committed. It starts from the newest
// version, which is also what its thread's queries see while it lives. The outcome is as if it had
// run after all commits that came between, or else it fails and changes nothing.
class Transaction {
 public:
  // Throws for a table that minispark cannot write. `options` are the writer's.
  Transaction(SessionState& session, const std::string& path, const FileOptions& options,
              internal::Where where);
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;
  // Removes the files that it wrote, if they were surely not committed.
  ~Transaction();

  SessionState& session() const { return session_; }
  const Log& log() const { return log_; }
  const Options& options() const { return options_; }
  internal::Where where() const { return where_; }

  bool table_exists() const { return base_ != nullptr; }
  // The version that it started from. Throws if there is no table.
  const Snapshot& base() const;
  // The table as it will be, without its files.
  const Snapshot& table() const { return table_; }
  // Whether the options txnAppId and txnVersion name a write that the table has had.
  bool IsRepeat() const;

  void SetMetadata(Metadata metadata);
  // `rows` has the table's columns, and each must meet `replaced` if that is given. Gives their
  // number.
  int64_t Write(const PlanPtr& rows, const ast::ExprPtr& replaced = nullptr);
  void Add(const FilePtr& file) { actions_.added.push_back(file); }
  void Remove(const FilePtr& file);
  const FileList& added() const { return actions_.added; }

  // What its outcome depends on: all rows, the rows of a file, and any rows of new files that pass
  // the test.
  void DependOnAll() { depends_on_all_ = true; }
  void DependOn(const FilePtr& file) { read_.insert(file->key); }
  void DependOnNew(std::function<bool(const FileList&)> test) { matters_ = std::move(test); }

  void Commit(Operation operation);

  // Whether a file by this name is one that a transaction writes.
  static bool IsOwnFile(std::string_view path);

 private:
  PlanPtr Checked(const PlanPtr& rows, const ast::ExprPtr& replaced) const;
  bool IsBlindAppend() const;
  std::string CommitInfo(Operation operation) const;
  // Passes the commits of others from this version on, and gives the first that is free.
  int64_t CatchUp(int64_t version) const;
  void CheckAgainst(const Actions& other, int64_t version) const;
  void DiscardFiles() const;

  SessionState& session_;
  const Log log_;
  const Options options_;
  const internal::Where where_;
  const SnapshotScope scope_{SnapshotScope::New()};
  const SnapshotPtr base_;
  // In the names of its files.
  const std::string id_;
  Snapshot table_;
  Actions actions_;

  bool depends_on_all_ = false;
  std::unordered_set<std::string> read_;
  std::unordered_set<std::string> removed_;
  std::function<bool(const FileList&)> matters_;

  int writes_ = 0;
  int64_t written_rows_ = 0;
  bool may_be_committed_ = false;
};

}  // namespace minispark::sql::delta
