// `df.write` and `df.writeTo`.

#include "driver/connect/catalog.h"
#include "driver/connect/execution.h"
#include "driver/connect/trees.h"
#include "driver/sql/commands/command.h"

namespace minispark::connect {
namespace {

using Kind = ast::Statement::Kind;

void Run(const ast::Statement& statement, Session& session) {
  sql::RunCommand(statement, *session.state(), internal::Where::current());
}

const char* ModeOf(const pb::WriteOperation& write) {
  switch (write.mode()) {
    case pb::WriteOperation::SAVE_MODE_APPEND:
      return "append";
    case pb::WriteOperation::SAVE_MODE_OVERWRITE:
      return "overwrite";
    case pb::WriteOperation::SAVE_MODE_IGNORE:
      return "ignore";
    default:
      return "error";
  }
}

template <class Names>
sql::DataFrame SortedBy(const sql::DataFrame& rows, const Names& names) {
  return names.empty() ? rows : rows.SortWithinPartitions(ast::Names(names.begin(), names.end()));
}

// Buckets and clusters decide which rows share a file. No query relies on that.
sql::DataFrame Arranged(sql::DataFrame rows, const pb::WriteOperation& write) {
  if (write.has_bucket_by()) {
    const auto& keys = write.bucket_by().bucket_column_names();
    rows = rows.Repartition(write.bucket_by().num_buckets(), ast::Names(keys.begin(), keys.end()));
  } else if (!write.sort_column_names().empty()) {
    throw SqlError("SORT_BY_WITHOUT_BUCKETING", "sortBy needs bucketBy.");
  }
  return SortedBy(SortedBy(rows, write.clustering_columns()), write.sort_column_names());
}

}  // namespace

void Write(const pb::WriteOperation& write, Session& session, Translator& translator) {
  const sql::DataFrame rows = Arranged(translator.Frame(write.input()), write);
  const std::string format = session.state()->FormatOr(write.source());
  if (format == "noop") return RunAndDiscard(rows);
  if (format == "jdbc") sql::ThrowUnsupported("JDBC");
  if (write.table().save_method() == pb::WriteOperation::SaveTable::TABLE_SAVE_METHOD_INSERT_INTO) {
    return Run({.kind = Kind::kInsert,
                .name = NameOf(write.table().table_name()),
                .query = rows.relation(),
                .options = {write.options().begin(), write.options().end()},
                .overwrite = write.mode() == pb::WriteOperation::SAVE_MODE_OVERWRITE},
               session);
  }
  sql::Writer writer = rows.Write();
  writer.Format(format).Mode(ModeOf(write));
  writer.PartitionBy({write.partitioning_columns().begin(), write.partitioning_columns().end()});
  std::string path = write.path();
  for (const auto& [key, value] : write.options()) {
    if (sql::Lowered(key) == "path" && path.empty()) path = value;
    if (sql::Lowered(key) != "path" || write.has_table()) writer.Option(key, value);
  }
  if (write.has_table()) {
    writer.SaveAsTable(write.table().table_name());
  } else if (path.empty()) {
    throw SqlError("INVALID_EMPTY_LOCATION", "save needs a path.");
  } else {
    writer.Save(path);
  }
}

void Write(const pb::WriteOperationV2& write, Session& session, Translator& translator) {
  const sql::DataFrame rows = SortedBy(translator.Frame(write.input()), write.clustering_columns());
  ast::Statement statement{.kind = Kind::kInsert,
                           .name = NameOf(write.table_name()),
                           .query = rows.relation(),
                           .format = sql::Lowered(write.provider()),
                           .options = {write.options().begin(), write.options().end()},
                           .by_name = true};
  for (const pb::Expression& key : write.partitioning_columns()) {
    if (!key.has_unresolved_attribute()) sql::ThrowUnsupported("partitioning by an expression");
    statement.partitioned_by.push_back(translator.Expr(key)->parts.back());
  }
  statement.properties = {write.table_properties().begin(), write.table_properties().end()};
  switch (write.mode()) {
    case pb::WriteOperationV2::MODE_APPEND:
      break;
    case pb::WriteOperationV2::MODE_OVERWRITE_PARTITIONS:
      statement.overwrite = true;
      statement.options.emplace_back("partitionOverwriteMode", "dynamic");
      break;
    case pb::WriteOperationV2::MODE_REPLACE:
      // It must exist.
      session.state()->relations().Analyze(ast::Make(ast::rel::Named{statement.name}));
      [[fallthrough]];
    case pb::WriteOperationV2::MODE_CREATE_OR_REPLACE:
      statement.replace = true;
      [[fallthrough]];
    case pb::WriteOperationV2::MODE_CREATE:
      statement.kind = Kind::kCreateTable;
      break;
    default:
      sql::ThrowUnsupported("writeTo(...).overwrite(condition)");
  }
  Run(statement, session);
}

}  // namespace minispark::connect
