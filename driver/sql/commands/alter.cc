// ALTER, but for partitions, and ANALYZE TABLE.

#include "common/columnar/sql_error.h"
#include "driver/sql/commands/command.h"
#include "driver/sql/metadata.h"
#include "driver/sql/parser/parser.h"
#include "driver/sql/parser/spelling.h"

namespace minispark::sql {

TableEntry Command::Altered() const {
  TableEntry entry = Stored();
  if (entry.is_view() == statement_.is_view) return entry;
  const std::string name = "`" + statement_.name.back() + "`";
  if (entry.is_view())
    Fail("EXPECT_TABLE_NOT_VIEW.USE_ALTER_VIEW", name + " is a view, and this is for tables.");
  Fail("EXPECT_VIEW_NOT_TABLE.USE_ALTER_TABLE", name + " is a table, and this is for views.");
}

void Command::Alter(const std::function<void(TableEntry&)>& change) const {
  Altered();
  catalog_.Change(relations_.Qualify(statement_.name), [&](std::optional<TableEntry>& entry) {
    if (!entry) FailNotFound();
    change(*entry);
  });
}

void Command::Rename() {
  const CatalogName name = relations_.Resolve(statement_.name);
  const ast::Name& wanted = statement_.other_names.at(0);
  const CatalogName renamed{name.database, Lower(wanted.back())};
  if (wanted.size() > 1 && relations_.Qualify(wanted) != renamed)
    ThrowUnsupported("renaming into another database");
  const bool was_cached = relations_.IsCached(name);
  const std::optional<TempView> view = relations_.FindTempView(name);
  if (!view) Altered();
  if (!(view ? relations_.PutTempView(renamed, *view, /*replace=*/false)
             : catalog_.Rename(name, renamed.name)))
    Fail("TABLE_OR_VIEW_ALREADY_EXISTS",
         "`" + renamed.name + "` exists already. Choose another name.");
  if (view) relations_.DropTempView(name);
  relations_.Uncache(name);
  relations_.Refresh(name);
  if (was_cached) relations_.Cache(renamed);
}

void Command::AddColumns() {
  if (statement_.is_view) ThrowUnsupported("adding columns to a view. Replace its query");
  const Schema added = AllNullable(statement_.columns);
  for (const Field& column : added) {
    if (DefaultIn(column.metadata)) ThrowUnsupported("adding a column that has a DEFAULT");
  }
  if (const auto path = FindDeltaTable()) return AlterDeltaTable(*path);
  Alter([&](TableEntry& table) {
    table.columns.insert(table.columns.end() - std::ssize(table.partition_columns), added.begin(),
                         added.end());
    CheckDistinct(table.columns);
    ShouldWrite(
        {table.format, table.location, table.options, table.partition_columns, SaveMode::kAppend},
        table.columns);
  });
}

void Command::CommentOnColumn() {
  if (const auto path = FindDeltaTable()) return AlterDeltaTable(*path);
  Alter([&](TableEntry& entry) {
    std::string& metadata =
        entry.columns[PlaceOfColumn(entry.columns, statement_.column_names.at(0))].metadata;
    metadata = WithComment(metadata, statement_.comment);
  });
}

void Command::ChangeProperties() {
  if (const auto path = FindDeltaTable()) return AlterDeltaTable(*path);
  const bool sets = statement_.kind == ast::Statement::Kind::kSetProperties;
  Alter([&](TableEntry& entry) {
    for (const auto& [key, value] : statement_.properties) {
      if (key == "comment") {
        entry.comment = value;
      } else if (sets) {
        entry.properties[key] = value;
      } else {
        entry.properties.erase(key);
      }
    }
  });
}

void Command::AlterView() {
  if (!statement_.is_view) Fail("PARSE_SYNTAX_ERROR", "Only ALTER VIEW takes a query.");
  const CatalogName name = relations_.Resolve(statement_.name);
  const TempView checked = ViewOf(name);
  if (relations_.FindTempView(name)) {
    relations_.PutTempView(name, checked, /*replace=*/true);
    return;
  }
  // A parameter would have no value when the text is read again.
  ParseStatement(statement_.query_text);
  Alter([&](TableEntry& view) {
    view.columns = checked.columns;
    view.query_columns = checked.query_columns;
    view.query = statement_.query_text;
    view.query_database = relations_.database();
  });
}

// Plans are made from what the files say, so this only checks and counts.
void Command::Analyze() {
  const TableEntry table = Altered();
  for (const std::string& column : statement_.column_names) PlaceOfColumn(table.columns, column);
  if (!statement_.partition.empty()) FoldersOf(PartitionedTable(), statement_.partition);
  relations_.Refresh(relations_.Qualify(statement_.name));
  const double bytes = session_.Open(FilesOf(table))->statistics().bytes;
  std::string statistics = std::to_string(static_cast<int64_t>(bytes)) + " bytes";
  if (!statement_.lazy) {
    const ast::RelationPtr count =
        ast::Make(ast::rel::Select{{ParseExpression("string(count(*))")}},
                  {ast::Make(ast::rel::Named{statement_.name})});
    statistics += ", " + RowsOf(relations_.Analyze(count)->plan).rows.at(0).at(0).bytes() + " rows";
  }
  Alter([&](TableEntry& entry) { entry.statistics = statistics; });
}

}  // namespace minispark::sql
