// Relations without an input: files, tables, the client's own rows, and SQL text.

#include "common/config.h"
#include "driver/connect/translator.h"
#include "driver/connect/trees.h"
#include "driver/sql/commands/command.h"
#include "driver/sql/delta/delta_table.h"
#include "driver/sql/parser/parser.h"
#include "driver/sql/parser/spelling.h"
#include "executor/sql/formats/arrow_stream.h"
#include "executor/sql/formats/session_options.h"

namespace minispark::connect {
namespace {

namespace rel = ast::rel;

}  // namespace

ast::RelationPtr Translator::Read(const pb::Relation& relation) {
  const pb::Read& read = relation.read();
  if (read.is_streaming()) sql::ThrowUnsupported("streaming");
  if (read.has_named_table()) return ReadTable(read.named_table());
  const pb::Read::DataSource& source = read.data_source();
  sql::FileSource files{session_->FormatOr(source.format()),
                        {source.paths().begin(), source.paths().end()}};
  if (files.format == "jdbc") sql::ThrowUnsupported("JDBC");
  for (const auto& [key, value] : source.options()) files.options[Lower(key)] = value;
  if (auto path = files.options.extract("path")) files.paths.push_back(path.mapped());
  if (!source.schema().empty()) files.schema = SchemaOfText(source.schema());

  sql::Revisions paths;
  session_->relations().NoteUse(files, paths);
  sources_.insert(paths.begin(), paths.end());
  const auto open = [&] { return session_->Open(files); };
  if (!relation.common().has_plan_id() || sql::delta::IsDelta(files.format))
    return ast::Make(rel::Scan{open()});
  std::string key = std::to_string(HashOf(relation));
  for (const auto& [path, revision] : paths) key += " " + revision;
  const sql::TablePtr listed = read_.emplace_back(frames_.Table(key, open));
  const sql::TablePtr now = session_->UnderSettings(listed);
  if (now == listed) return ast::Make(rel::Scan{listed});
  key += " " + sql::SettingsOfReading(*session_->config());
  return ast::Make(rel::Scan{frames_.Table(key, [&] { return sql::TablePtr(now); })});
}

// As in Spark, options mean nothing to a view.
ast::RelationPtr Translator::ReadTable(const pb::Read::NamedTable& table) {
  const ast::Name name = sql::ParseColumnName(table.unparsed_identifier())->parts;
  const auto options = sql::Options::Of({table.options().begin(), table.options().end()});
  const auto text_of = [&](const char* option) {
    return options.Find(option) ? Text(options.Get(option)) : nullptr;
  };
  const rel::Named wanted{name, text_of("versionAsOf"), text_of("timestampAsOf")};
  ast::RelationPtr named = ast::Make(wanted);
  if (table.options().empty() || wanted.version || wanted.timestamp) return named;
  sql::Relations& relations = session_->relations();
  const sql::CatalogName full = relations.Resolve(name);
  const std::optional<sql::TableEntry> entry = relations.catalog().Find(full);
  if (!entry || entry->is_view()) return named;
  sql::FileSource files = sql::FilesOf(*entry);
  for (const auto& [key, value] : table.options()) files.options[Lower(key)] = value;
  sources_[full] = entry->revision;
  relations.NoteUse(files, sources_);
  return ast::Make(rel::Alias{full.name}, {ast::Make(rel::Scan{session_->Open(files)})});
}

ast::RelationPtr Translator::LocalRows(const std::vector<std::string_view>& streams,
                                       const std::string& schema) const {
  if (streams.empty()) return Rows(SchemaOfText(schema), {});
  std::optional<sql::Schema> columns;
  if (!schema.empty()) columns = SchemaOfText(schema);
  std::vector<sql::Batch> batches;
  for (const std::string_view stream : streams) {
    sql::ArrowRows rows = sql::ReadArrowStream(stream, columns);
    columns = std::move(rows.schema);
    std::ranges::move(rows.batches, std::back_inserter(batches));
  }
  return ast::Make(rel::Scan{sql::MemoryTable(session_->context(), *columns, batches)});
}

ast::RelationPtr Translator::UploadedRows(const pb::ChunkedCachedLocalRelation& rows) const {
  std::vector<std::shared_ptr<const std::string>> held;
  int64_t total = 0;
  const auto artifact = [&](const std::string& hash) {
    const auto bytes = held.emplace_back(frames_.artifacts().Find("cache/" + hash));
    if (bytes == nullptr) FailInvalid("This session has no local data " + hash + ".");
    CheckUploadSize(total += std::ssize(*bytes), *session_->config());
    return std::string_view(*bytes);
  };
  return ast::Make(rel::Scan{frames_.Table(rows.SerializeAsString(), [&] {
    if (rows.datahashes().empty()) FailInvalid("Local data has no chunk.");
    std::vector<std::string_view> streams;
    for (const std::string& hash : rows.datahashes()) streams.push_back(artifact(hash));
    const std::string schema(rows.has_schemahash() ? artifact(rows.schemahash()) : "");
    return LocalRows(streams, schema)->As<rel::Scan>()->table;
  })});
}

ast::Statement Translator::StatementOf(const pb::Relation& relation) {
  const pb::WithRelations& with = relation.with_relations();
  const pb::SQL& text = (relation.has_with_relations() ? with.root() : relation).sql();
  // A decimal has only the digits that it would have in the text.
  const auto argument = [this](pb::Expression value) {
    if (value.literal().has_decimal())
      value.mutable_literal()->mutable_decimal()->clear_precision();
    return Expr(value);
  };
  sql::Parameters parameters;
  for (const pb::Expression& value : text.pos_arguments())
    parameters.positional.push_back(argument(value));
  for (const auto& [name, value] : text.named_arguments())
    parameters.named.emplace_back(name, argument(value));
  ast::Statement statement = sql::ParseStatement(session_->Substituted(text.query()), parameters);
  if (with.references().empty() || statement.query == nullptr) return statement;
  rel::With names;
  std::vector<ast::RelationPtr> inputs;
  for (const pb::Relation& reference : with.references()) {
    names.names.push_back(reference.subquery_alias().alias());
    inputs.push_back(Tree(reference.subquery_alias().input()));
  }
  inputs.push_back(statement.query);
  statement.query = ast::Make(std::move(names), std::move(inputs));
  return statement;
}

ast::RelationPtr Translator::Query(const pb::Relation& relation) {
  const ast::Statement statement = StatementOf(relation);
  if (statement.kind == ast::Statement::Kind::kQuery) return statement.query;
  return ast::Make(rel::Resolved{
      sql::FromPlan(sql::RunCommand(statement, *session_, internal::Where::current()))});
}

ast::RelationPtr Translator::WithRelations(const pb::Relation& relation) {
  const pb::WithRelations& with = relation.with_relations();
  if (with.root().has_sql()) return Query(relation);
  for (const pb::Relation& reference : with.references())
    references_[reference.common().plan_id()] = &reference;
  return Tree(with.root());
}

}  // namespace minispark::connect
