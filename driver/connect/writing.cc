// `df.write`, `df.writeTo` and `df.mergeInto`.

#include "driver/connect/catalog.h"
#include "driver/connect/execution.h"
#include "driver/connect/trees.h"
#include "driver/sql/commands/command.h"
#include "driver/sql/parser/spelling.h"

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

ast::RowChange ChangeOf(ast::RowChange::When when, const pb::MergeAction& action,
                        Translator& translator) {
  using enum ast::RowChange::Action;
  const auto type = action.action_type();
  const bool inserts = type == pb::MergeAction::ACTION_TYPE_INSERT ||
                       type == pb::MergeAction::ACTION_TYPE_INSERT_STAR;
  if (type == pb::MergeAction::ACTION_TYPE_INVALID ||
      inserts != (when == ast::RowChange::When::kNotMatched))
    FailInvalid("A clause of the merge has an action that does not suit it.");
  ast::RowChange change{when,
                        action.has_condition() ? translator.Expr(action.condition()) : nullptr,
                        inserts                                       ? kInsert
                        : type == pb::MergeAction::ACTION_TYPE_DELETE ? kDelete
                                                                      : kUpdate,
                        type == pb::MergeAction::ACTION_TYPE_INSERT_STAR ||
                            type == pb::MergeAction::ACTION_TYPE_UPDATE_STAR};
  for (const auto& assignment : action.assignments()) {
    change.columns.push_back(translator.Expr(assignment.key()));
    change.values.push_back(translator.Expr(assignment.value()));
  }
  return change;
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
    if (Lower(key) == "path" && path.empty()) path = value;
    if (Lower(key) != "path" || write.has_table()) writer.Option(key, value);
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
                           .format = Lower(write.provider()),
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
    case pb::WriteOperationV2::MODE_OVERWRITE:
      statement.overwrite = true;
      statement.condition = translator.Expr(write.overwrite_condition());
      break;
    default:
      FailInvalid("The write has no mode.");
  }
  Run(statement, session);
}

void Merge(const pb::MergeIntoTableCommand& merge, Session& session, Translator& translator) {
  using enum ast::RowChange::When;
  ast::Statement statement{.kind = Kind::kMerge,
                           .name = NameOf(merge.target_table_name()),
                           .query = translator.Frame(merge.source_table_plan()).relation(),
                           .condition = translator.Expr(merge.merge_condition()),
                           .evolves = merge.with_schema_evolution()};
  const auto add = [&](ast::RowChange::When when, const auto& actions) {
    for (const pb::Expression& action : actions)
      statement.changes.push_back(ChangeOf(when, action.merge_action(), translator));
  };
  add(kMatched, merge.match_actions());
  add(kNotMatched, merge.not_matched_actions());
  add(kNotMatchedBySource, merge.not_matched_by_source_actions());
  if (statement.changes.empty())
    throw SqlError("NO_MERGE_ACTION_SPECIFIED", "mergeInto needs at least one `when` clause.");
  Run(statement, session);
}

}  // namespace minispark::connect
