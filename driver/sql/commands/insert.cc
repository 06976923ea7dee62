// INSERT and TRUNCATE.

#include <algorithm>

#include "common/columnar/sql_error.h"
#include "common/config.h"
#include "common/sql_settings.h"
#include "driver/sql/catalog/origins.h"
#include "driver/sql/commands/command.h"
#include "driver/sql/delta/delta_table.h"
#include "driver/sql/delta/writing.h"
#include "driver/sql/metadata.h"
#include "driver/sql/parser/actions.h"
#include "driver/sql/parser/parser.h"
#include "driver/sql/parser/spelling.h"
#include "executor/sql/evaluator.h"
#include "executor/sql/functions/resolve.h"

namespace minispark::sql {
namespace {

ExprPtr Assigned(const ExprPtr& value, const Type& type, Config config) {
  if (!SameLetters(config.Text(settings::kStoreAssignmentPolicy), "LEGACY"))
    return ResolveCast(value, type, config, CastMode::kStore);
  config.Set(settings::kAnsi, "false").IgnoreError();
  return ResolveCast(value, type, config);
}

// With `default_at` its place for each DEFAULT that is a whole value of VALUES or item of SELECT.
ast::RelationPtr WithDefaults(const ast::RelationPtr& query,
                              const std::function<ast::ExprPtr(size_t)>& default_at) {
  const auto fill = [&](ast::Exprs& row) {
    for (size_t place = 0; place < row.size() && row[place]->kind != ast::Expr::Kind::kStar;
         ++place) {
      const bool is_default = row[place]->kind == ast::Expr::Kind::kColumn &&
                              SameLetters(Joined(row[place]->parts, "."), "default");
      if (!is_default) continue;
      if (ast::ExprPtr value = default_at(place)) row[place] = std::move(value);
    }
  };
  if (query->As<ast::rel::Values>() == nullptr && query->As<ast::rel::Select>() == nullptr)
    return query;
  ast::Relation::Node node = query->node;
  if (auto* values = std::get_if<ast::rel::Values>(&node))
    std::ranges::for_each(values->rows, fill);
  if (auto* select = std::get_if<ast::rel::Select>(&node)) fill(select->items);
  return ast::Make(std::move(node), query->inputs, query->position);
}

// The table of which the view is a DataFrame with no further step, or null.
TablePtr TableShownBy(const std::optional<TempView>& view) {
  const auto* frame = view && view->query ? view->query->As<ast::rel::Resolved>() : nullptr;
  const auto* scan = frame == nullptr ? nullptr : frame->analyzed->plan->As<node::Scan>();
  return scan == nullptr ? nullptr : scan->table;
}

// The folder that a temporary view stands for, with its schema.
std::optional<FileSource> FolderOf(const std::optional<TempView>& view) {
  if (view && view->files) return view->files;
  const TablePtr table = TableShownBy(view);
  const FileSource* read = FilesBehind(table);
  if (read == nullptr || NameBehind(table) || read->paths.size() != 1 ||
      read->paths[0].find_first_of("*?[{") != std::string::npos) {
    return std::nullopt;
  }
  FileSource files = *read;
  files.schema = table->schema();
  return files;
}

}  // namespace

ExprPtr Command::DefaultOf(const Field& column) const {
  const std::optional<std::string> text = DefaultIn(column.metadata);
  if (!text) return MakeLiteral(column.type, Value());
  const Config config = *session_.config();
  const ExprPtr value = AnalyzeConstant(ParseExpression(*text), config);
  return MakeLiteral(column.type, EvaluateConstant(ResolveCast(value, column.type, config)));
}

void Command::CheckDefaults(const Schema& columns) const {
  for (const Field& column : columns) {
    try {
      DefaultOf(column);
    } catch (const SqlError& error) {
      Fail("INVALID_DEFAULT_VALUE.DATA_TYPE", "The DEFAULT of `" + column.name +
                                                  "` is no constant of type " +
                                                  column.type.ToString() + ": " + error.what());
    }
  }
}

void Command::WriteDirectory() {
  if (statement_.format.empty())
    ThrowUnsupported("INSERT OVERWRITE DIRECTORY in Hive's format. Add USING and a format");
  if (!statement_.partitioned_by.empty()) ThrowUnsupported("PARTITIONED BY for a DIRECTORY");
  const FileSource files = DeclaredFiles();
  if (files.paths.empty() || files.paths[0].empty())
    Fail("INVALID_EMPTY_LOCATION", "DIRECTORY needs a path.");
  session_.Write({files.format, files.paths[0], files.options, {}, SaveMode::kOverwrite},
                 relations_.Analyze(statement_.query)->plan, where_);
}

TableEntry Command::WritableTable(const CatalogName& name) const {
  if (const std::optional<std::string> path = FindDeltaTable()) return delta::EntryAt(*path);
  const std::optional<TempView> view = relations_.FindTempView(name);
  if (const std::optional<FileSource> folder = FolderOf(view);
      folder && !delta::IsDelta(folder->format)) {
    const FileSource& files = *folder;
    return {.kind = TableEntry::Kind::kExternal,
            .columns = *files.schema,
            .format = files.format,
            .location = files.paths.front(),
            .options = files.options,
            .partition_columns = session_.Open(files)->partition_columns()};
  }
  const std::optional<TableEntry> table = catalog_.Find(name);
  if (!view && !table) FailNotFound();
  if (view || table->is_view()) {
    Fail("EXPECT_TABLE_NOT_VIEW.NO_ALTERNATIVE",
         "`" + name.name + "` is a view, and only a table can be written to.");
  }
  return *table;
}

PlanPtr Command::RowsToInsert(const TableEntry& table,
                              const std::map<size_t, ExprPtr>& fixed) const {
  PlanPtr query = statement_.by_name ? relations_.Analyze(statement_.query)->plan : nullptr;
  const std::string into = "Cannot write to `" + statement_.name.back() + "`: ";

  Schema named;
  for (const std::string& name : statement_.column_names) named.push_back({name});
  if (statement_.by_name) named = SchemaOf(query->output);
  CheckDistinct(named);
  // For each of the query's columns, its place in the table.
  std::vector<size_t> places;
  for (const Field& column : named) {
    const std::optional<size_t> place = FindColumn(table.columns, column.name);
    if (!place) {
      Fail(statement_.by_name ? "INCOMPATIBLE_DATA_FOR_TABLE.EXTRA_COLUMNS"
                              : "UNRESOLVED_COLUMN.WITHOUT_SUGGESTION",
           into + "it has no column `" + column.name + "`.");
    }
    if (fixed.contains(*place)) {
      Fail("STATIC_PARTITION_COLUMN_IN_INSERT_COLUMN_LIST",
           into + "`" + column.name + "` has its value from PARTITION.");
    }
    places.push_back(*place);
  }
  for (size_t place = 0; named.empty() && place < table.columns.size(); ++place) {
    if (!fixed.contains(place)) places.push_back(place);
  }
  const auto default_at = [&](size_t index) -> ast::ExprPtr {
    if (index >= places.size()) return nullptr;
    const ExprPtr value = DefaultOf(table.columns[places[index]]);
    return ast::Literal(value->value.is_null() ? TypeId::kNull : value->type, value->value);
  };
  try {
    if (query == nullptr) query = relations_.Analyze(statement_.query)->plan;
  } catch (const SqlError& error) {
    // A column named `default` comes first.
    if (!error.condition().starts_with("UNRESOLVED_COLUMN") &&
        !error.condition().starts_with("INVALID_INLINE_TABLE"))
      throw;
    query = relations_.Analyze(WithDefaults(statement_.query, default_at))->plan;
  }
  if (places.size() != query->output.size()) {
    Fail(std::string("INSERT_COLUMN_ARITY_MISMATCH.") +
             (places.size() > query->output.size() ? "NOT_ENOUGH" : "TOO_MANY") + "_DATA_COLUMNS",
         into + "it takes " + std::to_string(places.size()) + " columns, but the query gives " +
             std::to_string(query->output.size()) + ".");
  }

  node::Project values;
  Attributes output;
  for (const Field& column : table.columns) {
    values.exprs.push_back(DefaultOf(column));
    output.push_back(Attribute::New(column.name, column.type));
  }
  for (const auto& [place, value] : fixed) values.exprs[place] = value;
  for (size_t index = 0; index < places.size(); ++index) {
    const Field& column = table.columns[places[index]];
    const ExprPtr value = query->output[index].AsExpr();
    try {
      values.exprs[places[index]] = Assigned(value, column.type, *session_.config());
    } catch (const SqlError&) {
      Fail("INCOMPATIBLE_DATA_FOR_TABLE.CANNOT_SAFELY_CAST",
           into + "`" + column.name + "` is " + column.type.ToString() + ", and the query gives " +
               value->type.ToString() + ". Add a CAST.");
    }
  }
  return MakePlan(std::move(values), {query}, std::move(output));
}

void Command::Insert() {
  if (statement_.name.empty()) return WriteDirectory();
  const CatalogName given = relations_.Resolve(statement_.name);
  const CatalogName name = NameBehind(TableShownBy(relations_.FindTempView(given))).value_or(given);
  const TableEntry table = WritableTable(name);
  std::map<size_t, ExprPtr> fixed;
  for (const ast::ExprPtr& part : statement_.partition) {
    const std::optional<size_t> place = FindColumn(table.columns, part->parts.back());
    if (!place || std::ranges::count(table.partition_columns, table.columns[*place].name) == 0) {
      Fail("NON_PARTITION_COLUMN",
           "`" + part->parts.back() + "` is not a partition column of `" + name.name + "`.");
    }
    if (part->kind != ast::Expr::Kind::kAlias) continue;
    const auto cast = parsing::Cast("cast", part->args[0], table.columns[*place].type, {});
    fixed[*place] = AnalyzeConstant(cast, *session_.config());
  }
  FileTarget target{table.format, table.location, table.options, table.partition_columns,
                    statement_.overwrite ? SaveMode::kOverwrite : SaveMode::kAppend};
  for (const auto& [key, value] : statement_.options) target.options[Lowered(key)] = value;
  for (const auto& [place, value] : fixed) target.static_partition[place] = value->value;
  if (delta::IsDelta(table.format)) {
    // By name, the rows may bring new columns. Those of a DataFrame are not cast.
    const bool by_name = statement_.by_name && fixed.empty();
    const bool casts = !by_name || statement_.query->As<ast::rel::Resolved>() == nullptr;
    target.partition_columns = statement_.partitioned_by;
    delta::Save(session_, {target, statement_.condition, casts},
                by_name ? relations_.Analyze(statement_.query)->plan : RowsToInsert(table, fixed),
                where_);
    return;
  }
  if (statement_.condition != nullptr)
    ThrowUnsupported("an overwrite by a condition of a table that is no Delta table");
  session_.Write(target, RowsToInsert(table, fixed), where_);
  // A view of a DataFrame sees the rows that were appended through it.
  if (IsTemporary(name)) relations_.RefreshPath(table.location);
  Touch(name);
}

void Command::Truncate() {
  if (FindDeltaTable()) {
    RunCommand({.kind = ast::Statement::Kind::kDelete, .name = statement_.name, .changes = {{}}},
               session_, where_);
    return;
  }
  const CatalogName name = relations_.Resolve(statement_.name);
  const TableEntry table = WritableTable(name);
  if (table.kind != TableEntry::Kind::kManaged) {
    ThrowUnsupported("TRUNCATE of `" + name.name + "`, whose files are not the warehouse's");
  }
  RemoveFiles(table.location);
  relations_.RefreshPath(table.location);
  Touch(name);
}

void Command::Touch(const CatalogName& name) const {
  if (!IsTemporary(name)) catalog_.Change(name, [](std::optional<TableEntry>& /*entry*/) {});
}

}  // namespace minispark::sql
