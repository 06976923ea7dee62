// The statements that only Delta tables have, and CREATE and ALTER of those.

#include "common/columnar/sql_error.h"
#include "common/config.h"
#include "common/delta_settings.h"
#include "driver/sql/commands/command.h"
#include "driver/sql/delta/columns.h"
#include "driver/sql/delta/delta_table.h"
#include "driver/sql/delta/features.h"
#include "driver/sql/delta/maintenance.h"
#include "driver/sql/delta/row_changes.h"
#include "driver/sql/delta/writing.h"
#include "driver/sql/metadata.h"
#include "driver/sql/parser/actions.h"
#include "driver/sql/parser/spelling.h"

namespace minispark::sql {
namespace {

using Kind = ast::Statement::Kind;

// Nothing if the statement has no value.
std::optional<double> NumberIn(const ast::Statement& statement, const Config& config) {
  if (statement.values.empty()) return std::nullopt;
  const ast::ExprPtr number = parsing::Cast("cast", statement.values[0], TypeId::kDouble, {});
  const Value value = AnalyzeConstant(number, config)->value;
  if (!value.is_null() && value.real() >= 0) return value.real();
  statement.values[0]->position.Fail("INVALID_PARAMETER_VALUE", "Expected a number of at least 0.");
}

void ChangeProperty(const std::string& key, const std::optional<std::string>& value,
                    delta::Metadata& metadata) {
  if (key == "comment") {
    metadata.description = value.value_or("");
  } else if (value) {
    metadata.properties[delta::PropertyName(key, value)] = *value;
  } else {
    metadata.properties.erase(delta::PropertyName(key, value));
  }
}

}  // namespace

std::optional<std::string> Command::FindDeltaTable() const {
  if (delta::NamesPath(statement_.name)) return statement_.name[1];
  const CatalogName name = relations_.Resolve(statement_.name);
  if (relations_.FindTempView(name)) return delta::FolderScannedBy(*AnalyzeNamed());
  const std::optional<TableEntry> entry = catalog_.Find(name);
  return entry && delta::IsDelta(entry->format) ? std::optional(entry->location) : std::nullopt;
}

std::string Command::DeltaTable() const {
  if (std::optional<std::string> path = FindDeltaTable()) return *std::move(path);
  AnalyzeNamed();
  Fail("UNSUPPORTED_FEATURE.TABLE_OPERATION",
       "This statement needs a Delta table, which " + QuotedName(statement_.name) + " is not.");
}

void Command::CreateDeltaTable(const std::string& path) const {
  const FileSource files = DeclaredFiles();
  if (delta::NamesPath(statement_.name)) {
    if (!delta::IsDelta(files.format) || !files.paths.empty()) {
      Fail("DELTA_AMBIGUOUS_PATHS_IN_CREATE_TABLE",
           "A table that is named by its path needs USING delta, and takes no LOCATION.");
    }
    if (!statement_.replace && delta::Log(path).FindLatest() != nullptr) {
      if (statement_.if_not_exists) return;
      Fail("TABLE_OR_VIEW_ALREADY_EXISTS",
           "There is a Delta table at " + path + ". Add OR REPLACE.");
    }
  }
  for (const Field& column : statement_.columns) {
    if (DefaultIn(column.metadata)) ThrowUnsupported("the table feature allowColumnDefaults");
  }
  delta::CreateTable(
      session_, {files.format, path, files.options},
      {statement_.columns, statement_.partitioned_by, statement_.properties, statement_.comment,
       statement_.replace},
      statement_.query == nullptr ? nullptr : relations_.Analyze(statement_.query)->plan, where_);
}

void Command::AlterDeltaTable(const std::string& path) const {
  Altered();
  delta::Transaction transaction(session_, path, {}, where_);
  delta::Metadata metadata = transaction.base().metadata;
  Schema columns = transaction.base().schema;
  delta::Operation operation;
  if (statement_.kind == Kind::kAddColumns) {
    operation.name = "ADD COLUMNS";
    for (const Field& column : statement_.columns) {
      if (!column.nullable) ThrowUnsupported("adding a NOT NULL column, which old rows lack");
      columns.push_back(column);
    }
  } else if (statement_.kind == Kind::kCommentOnColumn) {
    operation.name = "CHANGE COLUMN";
    Field& column = columns[PlaceOfColumn(columns, statement_.column_names.at(0))];
    column.metadata = WithComment(column.metadata, statement_.comment);
  } else {
    const bool sets = statement_.kind == Kind::kSetProperties;
    operation = {sets ? "SET TBLPROPERTIES" : "UNSET TBLPROPERTIES",
                 {{"properties",
                   delta::JsonMap({statement_.properties.begin(), statement_.properties.end()})}}};
    for (const auto& [key, value] : statement_.properties) {
      ChangeProperty(key, sets ? std::optional(value) : std::nullopt, metadata);
    }
  }
  delta::SetSchema(columns, metadata);
  transaction.SetMetadata(std::move(metadata));
  transaction.Commit(std::move(operation));
}

PlanPtr Command::ChangeRows() {
  delta::Transaction transaction(session_, DeltaTable(), {}, where_);
  const bool merges = statement_.kind == Kind::kMerge;
  const CatalogName name = relations_.Resolve(statement_.name);
  const ast::Name qualifier = !statement_.alias.empty() ? ast::Name{statement_.alias}
                              : IsTemporary(name) || delta::NamesPath(statement_.name)
                                  ? statement_.name
                                  : ast::Name{kCatalogName, name.database, name.name};
  const bool evolves = statement_.evolves || session_.config()->Flag(settings::kDeltaAutoMerge);
  const auto [updated, deleted, inserted, copied] = delta::ChangeRows(
      transaction,
      {qualifier, statement_.query, statement_.condition, statement_.changes, merges && evolves});
  const int64_t affected = updated + deleted + inserted;
  delta::Properties parameters;
  if (!statement_.query_text.empty()) {
    parameters["predicate"] = delta::JsonArray({statement_.query_text});
  }
  if (!merges) {
    const bool deletes = statement_.kind == Kind::kDelete;
    if (affected > 0) {
      transaction.Commit(
          {deletes ? "DELETE" : "UPDATE",
           parameters,
           {{deletes ? "numDeletedRows" : "numUpdatedRows", affected}, {"numCopiedRows", copied}}});
    }
    return delta::Counts({{"num_affected_rows", affected}});
  }
  if (affected > 0 || transaction.table().metadata != transaction.base().metadata) {
    transaction.Commit({"MERGE",
                        parameters,
                        {{"numTargetRowsUpdated", updated},
                         {"numTargetRowsDeleted", deleted},
                         {"numTargetRowsInserted", inserted},
                         {"numTargetRowsCopied", copied}}});
  }
  return delta::Counts({{"num_affected_rows", affected},
                        {"num_updated_rows", updated},
                        {"num_deleted_rows", deleted},
                        {"num_inserted_rows", inserted}});
}

PlanPtr Command::Restore() {
  delta::Transaction transaction(session_, DeltaTable(), {}, where_);
  const PlanPtr wanted = relations_.Analyze(statement_.query)->plan;
  return delta::Restore(transaction, *delta::SnapshotOf(*wanted->As<node::Scan>()->table));
}

PlanPtr Command::Vacuum() {
  const std::shared_ptr<const Config> config = session_.config();
  return delta::Vacuum(delta::Log(DeltaTable()),
                       {.retained_hours = NumberIn(statement_, *config),
                        .checks_retention = config->Flag(settings::kDeltaRetentionCheck),
                        .dry_run = statement_.lazy});
}

PlanPtr Command::DescribeHistory() {
  const double limit = NumberIn(statement_, *session_.config()).value_or(INT32_MAX);
  return delta::DescribeHistory(delta::Log(DeltaTable()),
                                static_cast<int64_t>(std::min<double>(limit, INT32_MAX)));
}

PlanPtr Command::DescribeDetail() {
  const CatalogName name = relations_.Resolve(statement_.name);
  return delta::DescribeDetail(
      delta::Log(DeltaTable()),
      catalog_.Find(name) ? Joined({kCatalogName, name.database, name.name}, ".") : "");
}

}  // namespace minispark::sql
