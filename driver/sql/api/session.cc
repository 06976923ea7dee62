#include "driver/sql/api/session.h"

#include "common/columnar/sql_error.h"
#include "driver/sql/catalog/origins.h"
#include "driver/sql/commands/command.h"
#include "driver/sql/delta/delta_table.h"
#include "driver/sql/delta/log.h"
#include "driver/sql/parser/parser.h"
#include "driver/sql/parser/spelling.h"

namespace minispark::sql {
inline namespace api {
namespace {

DataFrame Scanning(const std::shared_ptr<SessionState>& session, TablePtr table) {
  return {session, ast::Make(ast::rel::Scan{std::move(table)})};
}

}  // namespace

Session::Session(const Context& context, const std::map<std::string, std::string>& settings)
    : state_(std::make_shared<SessionState>(context, settings)) {}

DataFrame Session::Sql(const std::string& text, const std::map<std::string, Column>& parameters,
                       Where where) const {
  Parameters bound;
  for (const auto& [name, value] : parameters) bound.named.emplace_back(name, value.expr());
  const ast::Statement statement = ParseStatement(state_->Substituted(text), bound);
  if (statement.kind == ast::Statement::Kind::kQuery) return {state_, statement.query};
  return {state_, FromPlan(RunCommand(statement, *state_, where))};
}

DataFrame Session::Table(const std::string& name) const {
  return {state_, ast::Make(ast::rel::Named{ParseColumnName(name)->parts})};
}

DataFrame Session::Range(int64_t start, int64_t end, int64_t step,
                         std::optional<int> partitions) const {
  return Scanning(state_, RangeTable(state_->context(), start, end, step, partitions));
}

DataFrame Session::CreateDataFrame(const Schema& schema, const std::vector<Batch>& batches) const {
  return Scanning(state_, MemoryTable(state_->context(), schema, batches));
}

DataFrame Session::FromNode(const internal::NodePtr& rows, int kernel, const Schema& schema) const {
  return Scanning(state_, RddTable(rows, kernel, schema));
}

Schema Session::Named(Schema schema, const Names& names) {
  if (!names.empty() && names.size() != schema.size()) {
    throw SqlError("ASSIGNMENT_ARITY_MISMATCH",
                   "CreateDataFrame got " + std::to_string(names.size()) + " names for rows of " +
                       std::to_string(schema.size()) + " fields.");
  }
  for (size_t place = 0; place < names.size(); ++place) schema[place].name = names[place];
  return schema;
}

void Session::SetConf(const std::string& key, const std::string& value) const {
  state_->Set(key, value);
}

std::optional<std::string> Session::Conf(const std::string& key) const { return state_->Get(key); }

Reader& Reader::Format(const std::string& format) {
  format_ = format;
  return *this;
}

Reader& Reader::Option(const std::string& key, const std::string& value) {
  options_[Lower(key)] = value;
  return *this;
}

Reader& Reader::Schema(const std::string& columns) {
  schema_ = ParseSchema(columns);
  return *this;
}

DataFrame Reader::Load(const std::vector<std::string>& paths) const {
  return Scanning(session_,
                  session_->Open({session_->FormatOr(format_), paths, options_, schema_}));
}

Writer& Writer::Format(const std::string& format) {
  format_ = format;
  return *this;
}

Writer& Writer::Mode(const std::string& mode) {
  mode_ = mode;
  return *this;
}

Writer& Writer::Option(const std::string& key, const std::string& value) {
  options_[Lower(key)] = value;
  return *this;
}

Writer& Writer::PartitionBy(const Names& columns) {
  partition_columns_ = columns;
  return *this;
}

void Writer::Save(const std::string& path, Where where) const {
  SessionState& session = *rows_.session();
  session.Write(
      {session.FormatOr(format_), path, options_, partition_columns_, ParseSaveMode(mode_)},
      Renewed(session.relations().Analyze(rows_.relation())->plan, session), where);
}

void Writer::SaveAsTable(const std::string& name, Where where) const {
  SessionState& session = *rows_.session();
  const SaveMode mode = ParseSaveMode(mode_);
  const ast::Name parts = ParseColumnName(name)->parts;
  if (delta::NamesPath(parts)) return Writer(*this).Format(delta::kFormat).Save(parts[1], where);
  const CatalogName table = session.relations().Qualify(parts);
  const std::optional<TableEntry> old = session.relations().catalog().Find(table);
  const auto path = options_.find("path");
  if (path != options_.end() && (mode == SaveMode::kAppend || mode == SaveMode::kOverwrite)) {
    if (!old && delta::IsDelta(session.FormatOr(format_)) &&
        delta::Log(path->second).FindLatest()) {
      // A table that only the catalog lacks gets the name, and then the rows.
      RunCommand({.kind = ast::Statement::Kind::kCreateTable,
                  .name = {table.database, table.name},
                  .format = delta::kFormat,
                  .location = path->second,
                  .if_not_exists = true},
                 session, where);
      return SaveAsTable(name, where);
    }
    if (old && delta::IsDelta(old->format) &&
        delta::Log(path->second).root() != delta::Log(old->location).root()) {
      throw SqlError("DELTA_TABLE_LOCATION_MISMATCH", table.Quoted() + " lies at " + old->location +
                                                          ", not at " + path->second + ".");
    }
  }
  // A Delta table that is overwritten keeps its definition.
  const bool overwrites = old && mode == SaveMode::kOverwrite && delta::IsDelta(old->format) &&
                          (format_.empty() || delta::IsDelta(format_));
  const bool inserts = overwrites || (old && mode == SaveMode::kAppend);
  RunCommand({.kind = inserts ? ast::Statement::Kind::kInsert : ast::Statement::Kind::kCreateTable,
              .name = {table.database, table.name},
              .query = ast::Make(ast::rel::Resolved{
                  Renewed(session.relations().Analyze(rows_.relation()), session)}),
              .format = Lower(format_),
              .options = {options_.begin(), options_.end()},
              .partitioned_by = partition_columns_,
              .replace = mode == SaveMode::kOverwrite,
              .if_not_exists = mode == SaveMode::kIgnore,
              .overwrite = overwrites,
              .by_name = true},
             session, where);
}

}  // namespace api
}  // namespace minispark::sql
