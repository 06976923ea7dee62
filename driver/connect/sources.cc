// Relations without an input: files, tables, the client's own rows, and SQL text.

#include "common/config.h"
#include "driver/connect/translator.h"
#include "driver/connect/trees.h"
#include "driver/sql/commands/command.h"
#include "driver/sql/parser/parser.h"
#include "executor/sql/formats/arrow_stream.h"

namespace minispark::connect {
namespace {

namespace rel = ast::rel;

// Arrow knows no units of an interval, and PySpark numbers fields that share a name.
sql::Vector Relabelled(const sql::Vector& vector, const Type& type) {
  if (vector.type().is(TypeId::kNull)) return sql::Vector::Nulls(type, vector.size());
  const bool is_decimal = type.is(TypeId::kDecimal);
  if ((is_decimal ? vector.type() != type : vector.type().id() != type.id()) ||
      vector.type().children().size() != type.children().size()) {
    FailInvalid("Local data of the type " + vector.type().ToString() + " is declared as " +
                type.ToString() + ".");
  }
  const sql::Vector flat = vector.Flatten();
  sql::Vector out = sql::Vector::Flat(type, flat.size());
  std::copy_n(flat.data<char>(), flat.size() * sql::WidthOf(type.layout()),
              out.mutable_data<char>());
  if (flat.nulls() != nullptr) std::copy_n(flat.nulls(), flat.size(), out.mutable_nulls());
  out.KeepTextOf(flat);
  std::vector<sql::Vector> children;
  for (const sql::Field& child : type.children())
    children.push_back(Relabelled(flat.child(children.size()), child.type).Flatten());
  out.SetChildren(std::move(children));
  return out;
}

}  // namespace

ast::RelationPtr Translator::Read(const pb::Relation& relation) {
  const pb::Read& read = relation.read();
  if (read.is_streaming()) sql::ThrowUnsupported("streaming");
  if (read.has_named_table()) {
    if (!read.named_table().options().empty()) sql::ThrowUnsupported("options for reading a table");
    return ast::Make(
        rel::Named{sql::ParseColumnName(read.named_table().unparsed_identifier())->parts});
  }
  const pb::Read::DataSource& source = read.data_source();
  sql::FileSource files{source.format().empty() ? "parquet" : sql::Lowered(source.format()),
                        {source.paths().begin(), source.paths().end()}};
  if (files.format == "jdbc") sql::ThrowUnsupported("JDBC");
  for (const auto& [key, value] : source.options()) files.options[sql::Lowered(key)] = value;
  if (auto path = files.options.extract("path")) files.paths.push_back(path.mapped());
  if (!source.schema().empty()) files.schema = SchemaOfText(source.schema());

  std::string key = std::to_string(HashOf(relation)) + session_->config()->AsVariable().second;
  for (const std::string& path : files.paths) {
    // No database has this name.
    key += " " + (sources_[{"/", path}] = frames_.RevisionOf(path));
  }
  const auto open = [&] { return session_->Open(files); };
  return ast::Make(rel::Scan{relation.common().has_plan_id() ? frames_.Table(key, open) : open()});
}

ast::RelationPtr Translator::LocalRows(const std::vector<std::string_view>& streams,
                                       const std::string& schema) const {
  if (streams.empty()) return Rows(SchemaOfText(schema), {});
  sql::Schema columns;
  std::vector<sql::Batch> batches;
  for (const std::string_view& stream : streams) {
    sql::ArrowRows rows = sql::ReadArrowStream(stream);
    if (&stream == &streams.front()) columns = schema.empty() ? rows.schema : SchemaOfText(schema);
    if (rows.schema.size() != columns.size()) FailInvalid("Local data does not match its schema.");
    for (sql::Batch& batch : rows.batches) {
      for (size_t at = 0; at < columns.size(); ++at) {
        sql::Vector& column = batch.columns[at];
        if (column.type() != columns[at].type) column = Relabelled(column, columns[at].type);
        if (columns[at].nullable || column.nulls() == nullptr) continue;
        if (std::count(column.nulls(), column.nulls() + column.entry_count(), 1) > 0)
          FailInvalid("The column `" + columns[at].name + "` has a NULL, but is not nullable.");
      }
      batches.push_back(std::move(batch));
    }
  }
  return ast::Make(rel::Scan{sql::MemoryTable(session_->context(), columns, batches)});
}

ast::RelationPtr Translator::UploadedRows(const pb::ChunkedCachedLocalRelation& rows) const {
  const auto artifact = [&](const std::string& hash) {
    const auto bytes = frames_.Artifact("cache/" + hash);
    if (bytes == nullptr) FailInvalid("This session has no local data " + hash + ".");
    // Artifacts live as long as their session.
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
  sql::Parameters parameters{.positional = Exprs(text.pos_arguments())};
  for (const auto& [name, value] : text.named_arguments())
    parameters.named.emplace_back(name, Expr(value));
  ast::Statement statement = sql::ParseStatement(text.query(), parameters);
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
