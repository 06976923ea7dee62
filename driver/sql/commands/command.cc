#include "driver/sql/commands/command.h"

#include "common/columnar/sql_error.h"
#include "common/config.h"
#include "common/sql_settings.h"
#include "driver/sql/parser/parser.h"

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
  }
  return MakePlan(node::Values{}, {}, {});
}

void Command::Cache() {
  if (statement_.query != nullptr) CreateTempView();
  AnalyzeNamed();
  relations_.Cache(relations_.Resolve(statement_.name));
  if (statement_.lazy) return;
  const ast::RelationPtr count = ast::Make(ast::rel::Select{{ParseExpression("count(*)")}},
                                           {ast::Make(ast::rel::Named{statement_.name})});
  session_.Prepare(relations_.Analyze(count)->plan, where_)->Collect();
}

void Command::Uncache() {
  const CatalogName name = relations_.Resolve(statement_.name);
  const bool exists = relations_.FindTempView(name) || catalog_.Find(name);
  if (!exists && !statement_.if_exists) FailNotFound();
  relations_.Uncache(name);
}

void Command::Refresh() {
  if (statement_.name.empty()) return relations_.RefreshPath(statement_.location);
  relations_.Refresh(relations_.Resolve(statement_.name));
  Revisions used;
  AnalyzeNamed(&used);
  for (const auto& [name, revision] : used) relations_.Refresh(name);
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

void Command::CheckDistinct(const Schema& columns) const {
  for (size_t place = 0; place < columns.size(); ++place) {
    if (FindColumn(columns, columns[place].name) == place) continue;
    Fail("COLUMN_ALREADY_EXISTS",
         "Two columns are named `" + columns[place].name + "`. Give one of them another name.");
  }
}

}  // namespace minispark::sql
