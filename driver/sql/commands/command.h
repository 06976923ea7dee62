// Statements other than queries. They run at once.
#pragma once

#include "driver/sql/api/session_state.h"

namespace minispark::sql {

// Gives its result as a node::Values, which for most has no column and no row.
PlanPtr RunCommand(const ast::Statement& statement, SessionState& session, internal::Where where);

// In Spark's patterns, `*` is any text and `|` separates alternatives.
bool MatchesPattern(const std::optional<std::string>& pattern, const std::string& name);

// One run of a statement. Its methods lie in the files of this folder, by topic.
class Command {
 public:
  Command(const ast::Statement& statement, SessionState& session, internal::Where where)
      : statement_(statement),
        session_(session),
        relations_(session.relations()),
        catalog_(relations_.catalog()),
        where_(where) {}

  // definitions.cc
  void CreateDatabase();
  void DropDatabase();
  void CreateTempView();
  void CreateView();
  void CreateTable();
  void Drop();

  // alter.cc
  void Rename();
  void AddColumns();
  void CommentOnColumn();
  void ChangeProperties();
  void AlterView();
  void Analyze();

  // partitions.cc
  void ChangePartitions();
  void Repair();
  PlanPtr ShowPartitions();

  // session_objects.cc
  void Declare();
  void SetVariables();
  void DropVariable();
  void CreateFunction();
  void DropFunction();
  PlanPtr Execute();

  // descriptions.cc
  PlanPtr Describe();
  PlanPtr DescribeDatabase();
  PlanPtr DescribeFunction();
  PlanPtr ShowProperties();
  PlanPtr ShowCreateTable();

  // insert.cc
  void Insert();
  void Truncate();

  // delta_statements.cc
  PlanPtr ChangeRows();
  PlanPtr Restore();
  PlanPtr Vacuum();
  PlanPtr DescribeHistory();
  PlanPtr DescribeDetail();

  // inspection.cc
  PlanPtr Explain();
  PlanPtr ShowTables();
  PlanPtr ShowDatabases();
  PlanPtr ShowFunctions();
  PlanPtr ShowColumns();
  PlanPtr Set();

  // caching.cc
  void Cache();
  void Uncache();
  void Refresh();

  // command.cc
  // The statement's name as that of a database. Without one, the current database.
  std::string DatabaseName() const;

 private:
  [[noreturn]] void Fail(const std::string& condition, const std::string& message) const;
  [[noreturn]] void FailNotFound() const;
  // The query of the table or view that the statement names. It throws if there is none.
  PlanPtr AnalyzeNamed(Revisions* used = nullptr) const;
  // The place of the column with this name.
  std::optional<size_t> FindColumn(const Schema& columns, const std::string& name) const;
  void CheckDistinct(const Schema& columns) const;

  // The stored table or view that the statement names, or the one of delta.`path`. A Delta table's
  // entry tells what its log does now, and its partition columns need not come last.
  std::optional<TableEntry> FindStored() const;
  // The same. It throws if there is none.
  TableEntry Stored() const;
  // The same, if it is a table or a view as the statement says.
  TableEntry Altered() const;
  void Alter(const std::function<void(TableEntry&)>& change) const;
  size_t PlaceOfColumn(const Schema& columns, const std::string& name) const;

  // The folder of the Delta table that the statement names, also through a view of all of it.
  std::optional<std::string> FindDeltaTable() const;
  // The same. It throws if that is none.
  std::string DeltaTable() const;
  void CreateDeltaTable(const std::string& path) const;
  void AlterDeltaTable(const std::string& path) const;

  // Throws unless its partitions are local folders.
  TableEntry PartitionedTable() const;
  // For each partition column: the name of its folder, with a slash, or nothing for any.
  std::vector<std::string> FoldersOf(const TableEntry& table, const ast::Exprs& partition) const;

  // Runs it.
  node::Values RowsOf(const PlanPtr& plan) const;
  // As literals.
  Exprs Evaluate(const ast::Exprs& exprs) const;
  // The names of the variables that the statement sets.
  ast::Names Targets() const;
  // `query` gives at most one row.
  void Assign(const PlanPtr& query) const;

  // The statement's query, checked as that of this view, with the columns that it gives now.
  TempView ViewOf(const CatalogName& view) const;
  // For CREATE TABLE LIKE.
  void CreateTableLike();
  // Throws unless each default is a constant that fits its column.
  void CheckDefaults(const Schema& columns) const;
  // From USING, OPTIONS, LOCATION and the list of columns. It has no path if none was given.
  FileSource DeclaredFiles() const;
  void Remove(const CatalogName& name);

  // The table that the statement writes to.
  TableEntry WritableTable(const CatalogName& name) const;
  void WriteDirectory();
  // The column's default, or NULL.
  ExprPtr DefaultOf(const Field& column) const;
  // The query's columns and the constants of PARTITION, as the table's columns.
  PlanPtr RowsToInsert(const TableEntry& table, const std::map<size_t, ExprPtr>& fixed) const;
  // Tells every session that the table's files have changed.
  void Touch(const CatalogName& name) const;

  const ast::Statement& statement_;
  SessionState& session_;
  Relations& relations_;
  const Catalog& catalog_;
  const internal::Where where_;
};

}  // namespace minispark::sql
