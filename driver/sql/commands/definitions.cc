// CREATE and DROP.

#include <algorithm>
#include <filesystem>

#include "common/columnar/sql_error.h"
#include "common/status.h"
#include "common/storage/file_system.h"
#include "driver/sql/commands/command.h"
#include "driver/sql/delta/delta_table.h"
#include "driver/sql/parser/parser.h"
#include "driver/sql/parser/spelling.h"

namespace minispark::sql {
namespace {

std::string AlreadyExists(const CatalogName& name) {
  return name.Quoted() + " exists already. Choose another name, or drop or replace it.";
}

bool HoldsFiles(const std::string& folder) {
  FileSystem& file_system = *ValueOrThrow(FileSystem::For(folder));
  const absl::StatusOr<FolderEntry> entry = file_system.Inspect(folder);
  if (absl::IsNotFound(entry.status())) return false;
  if (!ValueOrThrow(entry).is_folder) return entry->file.size > 0;
  return !ValueOrThrow(file_system.ListFolder(folder, Depth::kChildren)).empty();
}

}  // namespace

void Command::CreateDatabase() {
  const std::string name = DatabaseName();
  if (name == kGlobalTempDatabase) {
    Fail("RESERVED_DATABASE_NAME", "`global_temp` is kept for global temporary views.");
  }
  const DatabaseEntry entry{AbsolutePath(statement_.location),
                            statement_.comment,
                            {statement_.properties.begin(), statement_.properties.end()}};
  if (catalog_.AddDatabase(name, entry) || statement_.if_not_exists) return;
  Fail("SCHEMA_ALREADY_EXISTS", "The database `" + name + "` exists already.");
}

void Command::DropDatabase() {
  const std::string name = DatabaseName();
  if (name == kDefaultDatabase) {
    Fail("UNSUPPORTED_FEATURE.DROP_DATABASE", "The database `default` cannot be dropped.");
  }
  if (statement_.if_exists && !catalog_.FindDatabase(name)) return;
  if (statement_.cascade) {
    for (const std::string& table : catalog_.Tables(name)) Remove({name, table});
  }
  catalog_.RemoveDatabase(name);
}

TempView Command::ViewOf(const CatalogName& view) const {
  Revisions used;
  Schema columns = SchemaOf(relations_.Analyze(statement_.query, &used)->plan->output);
  ast::Names query_columns;
  for (const Field& column : columns) query_columns.push_back(column.name);
  // Without REPLACE the caller reports that the view exists.
  if ((statement_.replace || statement_.is_view) && used.contains(view)) {
    Fail("RECURSIVE_VIEW", "The view `" + view.name + "` would read from itself.");
  }
  for (const auto& [name, revision] : used) {
    if (IsTemporary(view) || !IsTemporary(name)) continue;
    Fail("INVALID_TEMP_OBJ_REFERENCE",
         "The stored view " + view.Quoted() + " cannot use the temporary `" + name.name + "`.");
  }
  const ast::Names& names = statement_.column_names;
  if (!names.empty() && names.size() != columns.size()) {
    Fail(std::string("CREATE_VIEW_COLUMN_ARITY_MISMATCH.") +
             (names.size() > columns.size() ? "NOT_ENOUGH" : "TOO_MANY") + "_DATA_COLUMNS",
         "The view `" + view.name + "` names " + std::to_string(names.size()) +
             " columns, but its query gives " + std::to_string(columns.size()) + ".");
  }
  for (size_t place = 0; place < names.size(); ++place) columns[place].name = names[place];
  for (size_t place = 0; place < statement_.columns.size() && !names.empty(); ++place) {
    const std::string& metadata = statement_.columns[place].metadata;
    if (!metadata.empty()) columns[place].metadata = metadata;
  }
  // A DataFrame may have two columns of one name.
  if (statement_.query_text.empty()) return {statement_.query, relations_.database()};
  CheckDistinct(columns);
  return {statement_.query, relations_.database(), std::move(columns), std::move(query_columns)};
}

FileSource Command::DeclaredFiles() const {
  FileSource files{.format = session_.FormatOr(statement_.format)};
  if (!IsFileFormat(files.format) && !delta::IsDelta(files.format)) {
    Fail("DATA_SOURCE_NOT_FOUND", "minispark has no format '" + files.format +
                                      "'. It has parquet, delta, orc, csv, json, xml and text.");
  }
  if (!statement_.location.empty()) files.paths.push_back(AbsolutePath(statement_.location));
  for (const auto& [key, value] : statement_.options) {
    if (Lower(key) == "path") {
      files.paths.push_back(AbsolutePath(value));
    } else {
      files.options[Lower(key)] = value;
    }
  }
  if (files.paths.size() > 1) {
    Fail("DUPLICATED_TABLE_PATHS", "Give either LOCATION or the option path, and only once.");
  }
  CheckDistinct(statement_.columns);
  if (!statement_.columns.empty()) files.schema = statement_.columns;
  return files;
}

void Command::CreateTempView() {
  if (statement_.name.size() != 1) {
    Fail("TEMP_VIEW_NAME_TOO_MANY_NAME_PARTS", "A temporary view's name has no database.");
  }
  if (!statement_.properties.empty()) ThrowUnsupported("TBLPROPERTIES on a temporary view");
  const CatalogName name{statement_.global ? kGlobalTempDatabase : "", Lower(statement_.name[0])};
  TempView view{.database = relations_.database()};
  TablePtr opened;
  if (statement_.query != nullptr) {
    view = ViewOf(name);
  } else {
    view.files = DeclaredFiles();
    if (view.files->paths.empty()) {
      Fail("UNABLE_TO_INFER_SCHEMA", "A view of files needs OPTIONS (path '...').");
    }
    opened = session_.Open(*view.files);
    if (!delta::IsDelta(view.files->format)) view.files->schema = opened->schema();
  }
  if (relations_.PutTempView(name, view, statement_.replace, opened)) return;
  if (statement_.if_not_exists) return;
  Fail("TEMP_TABLE_OR_VIEW_ALREADY_EXISTS",
       "The temporary view `" + name.name + "` exists already. Drop it, or add OR REPLACE.");
}

void Command::CreateView() {
  if (statement_.query == nullptr) ThrowUnsupported("a stored view with USING. Make it a table");
  const CatalogName name = relations_.Qualify(statement_.name);
  TableEntry view{.kind = TableEntry::Kind::kView,
                  .comment = statement_.comment,
                  .query = statement_.query_text,
                  .query_database = relations_.database(),
                  .properties = {statement_.properties.begin(), statement_.properties.end()}};
  // A parameter would have no value when the text is read again.
  ParseStatement(view.query);
  const TempView checked = ViewOf(name);
  view.columns = checked.columns;
  view.query_columns = checked.query_columns;
  catalog_.Change(name, [&](std::optional<TableEntry>& entry) {
    if (entry && statement_.if_not_exists) return;
    if (entry && !statement_.replace) Fail("TABLE_OR_VIEW_ALREADY_EXISTS", AlreadyExists(name));
    if (entry && !entry->is_view()) {
      Fail("EXPECT_VIEW_NOT_TABLE.NO_ALTERNATIVE", name.Quoted() + " is a table, not a view.");
    }
    entry = view;
  });
  if (statement_.replace) relations_.Uncache(name);
}

void Command::CreateTableLike() {
  ast::Statement create = statement_;
  const ast::Name source = std::exchange(create.other_names, {}).at(0);
  const auto named = ast::Make(ast::rel::Named{source}, {}, statement_.position);
  create.columns = SchemaOf(relations_.Analyze(named)->plan->output);
  const std::optional<TableEntry> model = catalog_.Find(relations_.Resolve(source));
  if (model && !model->is_view()) {
    create.partitioned_by = delta::WithLog(*model).partition_columns;
    if (create.format.empty()) create.format = model->format;
    if (create.format == model->format)
      create.options.insert(create.options.begin(), model->options.begin(), model->options.end());
  }
  RunCommand(create, session_, where_);
}

void Command::CreateTable() {
  if (!statement_.other_names.empty()) return CreateTableLike();
  CheckDefaults(statement_.columns);
  if (statement_.query != nullptr && !statement_.columns.empty())
    ThrowUnsupported("a list of columns in CREATE TABLE AS SELECT");
  if (delta::NamesPath(statement_.name)) return CreateDeltaTable(statement_.name[1]);
  const CatalogName name = relations_.Qualify(statement_.name);
  Catalog::CheckName(name.name);
  const DatabaseEntry database = catalog_.GetDatabase(name.database);
  const auto may_go_on = [&](const std::optional<TableEntry>& entry) {
    if (!entry || (statement_.replace && !entry->is_view())) return true;
    if (statement_.if_not_exists) return false;
    Fail("TABLE_OR_VIEW_ALREADY_EXISTS", AlreadyExists(name));
  };
  const std::optional<TableEntry> old = catalog_.Find(name);
  if (!may_go_on(old)) return;

  FileSource files = DeclaredFiles();
  // A Delta table that is replaced keeps its history.
  if (old && statement_.format.empty() && delta::IsDelta(old->format)) files.format = old->format;
  const bool managed = files.paths.empty();
  TableEntry table{.kind = managed ? TableEntry::Kind::kManaged : TableEntry::Kind::kExternal,
                   .columns = statement_.columns,
                   .comment = statement_.comment,
                   .format = files.format,
                   .location = managed ? database.location + "/" + name.name : files.paths[0],
                   .options = files.options,
                   .properties = {statement_.properties.begin(), statement_.properties.end()}};
  const bool replaces_files = old && old->location == table.location;
  const bool is_delta = delta::IsDelta(table.format);
  if ((managed || (statement_.query != nullptr && !is_delta)) && !replaces_files &&
      HoldsFiles(table.location)) {
    Fail("LOCATION_ALREADY_EXISTS", "The folder " + table.location + " of " + name.Quoted() +
                                        " holds files. Remove them, or choose another name.");
  }
  const auto store = [&](const TableEntry& created, bool keeps_old_folder) {
    catalog_.Change(name, [&](std::optional<TableEntry>& entry) {
      if (may_go_on(entry)) entry = created;
    });
    if (old && old->kind == TableEntry::Kind::kManaged && !keeps_old_folder) {
      RemoveFiles(old->location);
    }
  };
  if (is_delta) {
    CreateDeltaTable(table.location);
    return store({.kind = table.kind,
                  .comment = table.comment,
                  .format = table.format,
                  .location = table.location},
                 replaces_files);
  }

  PlanPtr rows;
  ast::Names partitioned_by = statement_.partitioned_by;
  if (statement_.query != nullptr) {
    rows = relations_.Analyze(statement_.query)->plan;
    table.columns = SchemaOf(rows->output);
    CheckDistinct(table.columns);
  } else if (table.columns.empty()) {
    if (managed) Fail("UNABLE_TO_INFER_SCHEMA", "A table needs columns, a query or a LOCATION.");
    const TablePtr found = session_.Open(files);
    table.columns = found->schema();
    if (partitioned_by.empty()) partitioned_by = found->partition_columns();
  }
  // Files can hold a NULL anywhere, whatever a query could give.
  table.columns = AllNullable(table.columns);
  for (const std::string& key : partitioned_by) {
    const std::optional<size_t> place = FindColumn(table.columns, key);
    if (!place) Fail("COLUMN_NOT_DEFINED_IN_TABLE", "The table has no column `" + key + "`.");
    const auto column = table.columns.begin() + *place;
    table.partition_columns.push_back(column->name);
    std::rotate(column, column + 1, table.columns.end());
  }

  // The files come first, so that no table is ever seen without its rows.
  FileTarget target{table.format, table.location, table.options, table.partition_columns,
                    replaces_files ? SaveMode::kOverwrite : SaveMode::kAppend};
  target.options["partitionoverwritemode"] = "static";
  ShouldWrite(target, table.columns);
  if (rows != nullptr) {
    // Of two that create one table at once, only one can make the folder.
    if (std::error_code ignored; managed && !replaces_files) {
      std::filesystem::remove(table.location, ignored);
      target.mode = SaveMode::kErrorIfExists;
    }
    session_.Write(target, rows, where_);
  }
  store(table, replaces_files && (rows != nullptr || !managed));
}

void Command::Drop() {
  const CatalogName name = relations_.Resolve(statement_.name);
  if (relations_.FindTempView(name)) return relations_.DropTempView(name);
  const std::optional<TableEntry> entry = catalog_.Find(name);
  if (!entry && statement_.if_exists) return;
  if (!entry) FailNotFound();
  if (entry->is_view() != (statement_.kind == ast::Statement::Kind::kDropView)) {
    Fail("WRONG_COMMAND_FOR_OBJECT_TYPE",
         name.Quoted() +
             (entry->is_view() ? " is a view. Use DROP VIEW." : " is a table. Use DROP TABLE."));
  }
  Remove(name);
}

void Command::Remove(const CatalogName& name) {
  std::optional<TableEntry> removed;
  catalog_.Change(name, [&](std::optional<TableEntry>& entry) { removed.swap(entry); });
  relations_.Uncache(name);
  relations_.Refresh(name);
  if (removed && removed->kind == TableEntry::Kind::kManaged) RemoveFiles(removed->location);
}

}  // namespace minispark::sql
