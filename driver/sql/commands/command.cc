#include "driver/sql/commands/command.h"

#include "common/columnar/sql_error.h"
#include "common/config.h"
#include "common/sql_settings.h"
#include "driver/sql/delta/delta_table.h"

namespace minispark::sql {

PlanPtr RunCommand(const ast::Statement& statement, SessionState& session, internal::Where where) {
  using enum ast::Statement::Kind;
  Command command(statement, session, where);
  switch (statement.kind) {
    case kQuery:
      return session.relations().Analyze(statement.query)->plan;
    case kExplain:
      return command.Explain();
    case kDescribe:
      return command.Describe();
    case kShowTables:
    case kShowViews:
      return command.ShowTables();
    case kShowDatabases:
      return command.ShowDatabases();
    case kShowFunctions:
      return command.ShowFunctions();
    case kShowColumns:
      return command.ShowColumns();
    case kShowPartitions:
      return command.ShowPartitions();
    case kShowProperties:
      return command.ShowProperties();
    case kShowCreateTable:
      return command.ShowCreateTable();
    case kDescribeDatabase:
      return command.DescribeDatabase();
    case kDescribeFunction:
      return command.DescribeFunction();
    case kExecute:
      return command.Execute();
    case kDelete:
    case kUpdate:
    case kMerge:
      return command.ChangeRows();
    case kRestore:
      return command.Restore();
    case kVacuum:
      return command.Vacuum();
    case kDescribeHistory:
      return command.DescribeHistory();
    case kDescribeDetail:
      return command.DescribeDetail();
    case kSet:
      return command.Set();
    case kReset:
      session.Reset(statement.key);
      break;
    case kCreateView:
      statement.temporary || statement.global ? command.CreateTempView() : command.CreateView();
      break;
    case kCreateTable:
      command.CreateTable();
      break;
    case kCreateDatabase:
      command.CreateDatabase();
      break;
    case kDropView:
    case kDropTable:
      command.Drop();
      break;
    case kDropDatabase:
      command.DropDatabase();
      break;
    case kUse:
      session.relations().Use(command.DatabaseName());
      break;
    case kTruncate:
      command.Truncate();
      break;
    case kInsert:
      command.Insert();
      break;
    case kCache:
      command.Cache();
      break;
    case kUncache:
      command.Uncache();
      break;
    case kClearCache:
      session.relations().ClearCache();
      break;
    case kRefresh:
      command.Refresh();
      break;
    case kRename:
      command.Rename();
      break;
    case kAddColumns:
      command.AddColumns();
      break;
    case kCommentOnColumn:
      command.CommentOnColumn();
      break;
    case kSetProperties:
    case kUnsetProperties:
      command.ChangeProperties();
      break;
    case kAddPartitions:
    case kDropPartitions:
      command.ChangePartitions();
      break;
    case kAlterView:
      command.AlterView();
      break;
    case kRepair:
      command.Repair();
      break;
    case kAnalyze:
      command.Analyze();
      break;
    case kDeclare:
      command.Declare();
      break;
    case kSetVariables:
      command.SetVariables();
      break;
    case kDropVariable:
      command.DropVariable();
      break;
    case kCreateFunction:
      command.CreateFunction();
      break;
    case kDropFunction:
      command.DropFunction();
      break;
  }
  return MakePlan(node::Values{}, {}, {});
}

std::string Command::DatabaseName() const {
  const ast::Name& name = statement_.name;
  if (name.empty()) return relations_.database();
  if (name.size() == 1 || (name.size() == 2 && Lowered(name[0]) == kCatalogName)) {
    return Lowered(name.back());
  }
  Fail("REQUIRES_SINGLE_PART_NAMESPACE",
       "A database is named as `database` or `spark_catalog`.`database`.");
}

void Command::Fail(const std::string& condition, const std::string& message) const {
  const std::string position = statement_.position.ToString();
  throw SqlError(condition, position.empty() ? message : message + " " + position);
}

void Command::FailNotFound() const {
  // The analyzer's report has the nearest names.
  AnalyzeNamed();
  Fail("TABLE_OR_VIEW_NOT_FOUND", "`" + statement_.name.back() + "` is no table or view.");
}

PlanPtr Command::AnalyzeNamed(Revisions* used) const {
  const auto named = ast::Make(ast::rel::Named{statement_.name}, {}, statement_.position);
  return relations_.Analyze(named, used)->plan;
}

std::optional<size_t> Command::FindColumn(const Schema& columns, const std::string& name) const {
  const bool exact = session_.config()->Flag(settings::kCaseSensitive);
  for (size_t place = 0; place < columns.size(); ++place) {
    const std::string& column = columns[place].name;
    if (exact ? column == name : Lowered(column) == Lowered(name)) return place;
  }
  return std::nullopt;
}

size_t Command::PlaceOfColumn(const Schema& columns, const std::string& name) const {
  if (const std::optional<size_t> place = FindColumn(columns, name)) return *place;
  Fail("UNRESOLVED_COLUMN.WITHOUT_SUGGESTION",
       "`" + statement_.name.back() + "` has no column `" + name + "`.");
}

std::optional<TableEntry> Command::FindStored() const {
  if (delta::NamesPath(statement_.name)) return delta::EntryAt(statement_.name[1]);
  const std::optional<TableEntry> entry = catalog_.Find(relations_.Resolve(statement_.name));
  return entry ? std::optional(delta::WithLog(*entry)) : std::nullopt;
}

TableEntry Command::Stored() const {
  const CatalogName name = relations_.Resolve(statement_.name);
  if (relations_.FindTempView(name))
    Fail("EXPECT_PERMANENT_VIEW_NOT_TEMP",
         "`" + name.name + "` is a temporary view, which the catalog does not have.");
  if (std::optional<TableEntry> entry = FindStored()) return *std::move(entry);
  FailNotFound();
}

node::Values Command::RowsOf(const PlanPtr& plan) const {
  node::Values values;
  for (const Batch& batch : session_.Prepare(plan, where_)->Collect()) {
    for (int row = 0; row < batch.rows; ++row) {
      std::vector<Value>& cells = values.rows.emplace_back();
      for (const Vector& column : batch.columns) cells.push_back(column.ValueAt(row));
    }
  }
  return values;
}

Exprs Command::Evaluate(const ast::Exprs& exprs) const {
  const PlanPtr plan = relations_.Analyze(ast::Make(ast::rel::Select{exprs}))->plan;
  const node::Values values = RowsOf(plan);
  if (values.rows.size() != 1 || plan->output.size() != exprs.size())
    Fail("UNSUPPORTED_GENERATOR.OUTSIDE_SELECT", "Expected single values.");
  Exprs literals;
  for (const Attribute& column : plan->output)
    literals.push_back(MakeLiteral(column.type, values.rows[0][literals.size()]));
  return literals;
}

void Command::CheckDistinct(const Schema& columns) const {
  for (size_t place = 0; place < columns.size(); ++place) {
    if (FindColumn(columns, columns[place].name) == place) continue;
    Fail("COLUMN_ALREADY_EXISTS",
         "Two columns are named `" + columns[place].name + "`. Give one of them another name.");
  }
}

}  // namespace minispark::sql
