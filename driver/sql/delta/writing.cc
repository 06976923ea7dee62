#include "driver/sql/delta/writing.h"

#include <algorithm>

#include "common/columnar/sql_error.h"
#include "common/config.h"
#include "common/delta_settings.h"
#include "common/status.h"
#include "driver/sql/delta/columns.h"
#include "driver/sql/delta/delta_table.h"
#include "driver/sql/delta/features.h"
#include "driver/sql/delta/file_facts.h"
#include "driver/sql/delta/row_changes.h"
#include "driver/sql/files/file_format.h"
#include "driver/sql/files/write_files.h"
#include "driver/sql/parser/parser.h"
#include "driver/sql/parser/spelling.h"
#include "executor/sql/formats/conform.h"
#include "executor/sql/formats/session_options.h"
#include "executor/sql/functions/coercion.h"
#include "executor/sql/functions/query_clock.h"

namespace minispark::sql::delta {
namespace {

// An append starts over if another writer creates the table or changes its metadata meanwhile.
constexpr int kMostAppendAttempts = 10;

// The log would hide the files that are there, and VACUUM would remove them.
void CheckFolderIsFree(const Log& log) {
  auto trees = log.file_system().ListTrees(log.root());
  if (absl::IsNotFound(trees.status())) return;
  for (const FileTree& tree : ValueOrThrow(std::move(trees))) {
    for (const FileInfo& file : tree.files) {
      if (Transaction::IsOwnFile(file.path)) continue;
      // Another writer has just created the table, which the commit will find.
      if (log.FindLatest() != nullptr) return;
      throw SqlError("DELTA_CREATE_TABLE_WITH_NON_EMPTY_LOCATION",
                     log.root() + " is no Delta table, but holds files such as " + file.path +
                         ". Remove them, or choose another folder.");
    }
  }
}

// Gives the metadata these columns and this partitioning.
void Define(const Schema& columns, const std::vector<std::string>& partitioning,
            Metadata& metadata) {
  metadata.partition_columns.clear();
  for (const int place : PartitionPlaces(partitioning, columns)) {
    metadata.partition_columns.push_back(columns[place].name);
  }
  SetSchema(columns, metadata);
}

// Options such as delta.appendOnly are properties of a new table.
Properties PropertiesOf(const ast::Options& given, const Options& options) {
  Properties properties;
  for (const auto& [key, value] : options.values) {
    if (key.starts_with("delta.")) properties[PropertyName(key, value)] = value;
  }
  for (const auto& [key, value] : given) properties[PropertyName(key, value)] = value;
  return properties;
}

// Adds those that the session's settings give a new table.
void AddDefaults(const SessionState& session, Properties& properties) {
  constexpr std::string_view kPrefix = "spark.databricks.delta.properties.defaults.";
  for (const auto& [key, value] : session.AllSettings()) {
    if (!key.starts_with(kPrefix)) continue;
    properties.emplace(PropertyName("delta." + key.substr(kPrefix.size()), value), value);
  }
}

bool HasPartitioning(const Metadata& metadata, const std::vector<std::string>& names) {
  return names.empty() || std::ranges::equal(names, metadata.partition_columns, SameLetters);
}

// The table's columns from the rows' of the same names, and NULL for the others.
PlanPtr ByName(const PlanPtr& rows, const Transaction& transaction) {
  const Schema given = SchemaOf(rows->output);
  node::Project values;
  Attributes output;
  for (const Field& column : transaction.table().schema) {
    const std::optional<int> place = FindField(given, column.name);
    const ExprPtr value = place ? rows->output[*place].AsExpr() : MakeLiteral(TypeId::kNull, {});
    values.exprs.push_back(StoreAs(value, column, *transaction.session().config()));
    output.push_back(Attribute::New(column.name, values.exprs.back()->type));
  }
  return MakePlan(std::move(values), {rows}, std::move(output));
}

void RemoveAll(Transaction& transaction) {
  transaction.DependOnAll();
  if (!transaction.table_exists()) return;
  for (const FilePtr& file : transaction.base().files) transaction.Remove(file);
}

// Removes the files of the partitions that the transaction has written to.
void RemoveWrittenPartitions(Transaction& transaction, const Options& options) {
  const auto key_of = [facts = std::make_shared<FactReader>(options),
                       columns = PartitionSchema(transaction.table())](const FilePtr& file) {
    return internal::Serialize(facts->PartitionValuesOf(*file, columns));
  };
  std::set<std::string> written;
  for (const FilePtr& file : transaction.added()) written.insert(key_of(file));
  const auto is_replaced = [=](const FilePtr& file) { return written.contains(key_of(file)); };
  for (const FilePtr& file : transaction.base().files) {
    if (is_replaced(file)) transaction.Remove(file);
  }
  transaction.DependOnNew(
      [=](const FileList& files) { return std::ranges::any_of(files, is_replaced); });
}

// One attempt at a Save.
class Saver {
 public:
  Saver(SessionState& session, const SaveRequest& request, internal::Where where)
      : request_(request),
        target_(request.target),
        config_(session.config()),
        transaction_(session, target_.path, target_.options, where),
        options_(SessionOptions(Format::kParquet, transaction_.options(), *config_)),
        overwrites_(target_.mode == SaveMode::kOverwrite),
        replaced_(request.replaced) {}

  bool Run(const PlanPtr& rows) {
    const bool exists = transaction_.table_exists();
    if ((exists && target_.mode == SaveMode::kIgnore) || transaction_.IsRepeat()) return false;
    if (exists && target_.mode == SaveMode::kErrorIfExists) {
      throw SqlError("DELTA_PATH_EXISTS", "There is a Delta table at " + transaction_.log().root() +
                                              ". Use the mode overwrite or append.");
    }
    if (!exists) CheckFolderIsFree(transaction_.log());
    ChooseWhatIsReplaced();
    SettleSchema(SchemaOf(rows->output));

    const bool is_dynamic = is_dynamic_ && !transaction_.table().metadata.partition_columns.empty();
    if (replaced_ != nullptr && exists && !is_dynamic) {
      ChangeRows(transaction_, {.clauses = {{.condition = replaced_}}});
    } else if (overwrites_ && !is_dynamic) {
      RemoveAll(transaction_);
    }
    transaction_.Write(ByName(rows, transaction_), replaced_);
    if (is_dynamic && exists) RemoveWrittenPartitions(transaction_, options_);

    constexpr std::array kModes = {"ErrorIfExists", "Append", "Overwrite", "Ignore"};
    Operation operation{
        "WRITE",
        {{"mode", kModes.at(static_cast<size_t>(target_.mode))},
         {"partitionBy", JsonArray(transaction_.table().metadata.partition_columns)}}};
    if (auto text = options_.Find("replaceWhere")) operation.parameters["predicate"] = *text;
    transaction_.Commit(std::move(operation));
    return true;
  }

 private:
  void ChooseWhatIsReplaced() {
    const std::optional<std::string> text = options_.Find("replaceWhere");
    if (text && !overwrites_) {
      throw SqlError("DELTA_REPLACE_WHERE_IN_OVERWRITE", "replaceWhere needs the mode overwrite.");
    }
    if (text) replaced_ = ParseExpression(*text);
    if (replaced_ != nullptr && OverwritesDynamically(transaction_.options())) {
      throw SqlError("DELTA_REPLACE_WHERE_WITH_DYNAMIC_PARTITION_OVERWRITE",
                     "An overwrite goes by a condition or by partitions, not by both.");
    }
    is_dynamic_ = overwrites_ && replaced_ == nullptr && OverwritesDynamically(options_);
    const Snapshot& table = transaction_.table();
    if (!overwrites_ || target_.static_partition.empty()) return;
    is_dynamic_ &= target_.static_partition.size() < table.metadata.partition_columns.size();
    ast::Exprs equalities;
    for (const auto& [place, value] : target_.static_partition) {
      const Field& column = table.schema.at(place);
      ast::Exprs sides = {ast::Column({column.name}), ast::Literal(column.type, value)};
      // An empty text is stored as NULL.
      const bool is_empty = column.type.layout() == Layout::kText && value.bytes().empty();
      if (is_empty && !value.is_null()) sides[0] = ast::Call("coalesce", sides);
      equalities.push_back(ast::Call("<=>", sides));
    }
    replaced_ = equalities.size() == 1 ? equalities[0] : ast::Call("and", equalities);
  }

  void SettleSchema(const Schema& given) {
    for (const Field& column : given) {
      const auto is_same = [&](const Field& other) { return SameLetters(other.name, column.name); };
      if (std::ranges::count_if(given, is_same) == 1) continue;
      throw SqlError("DELTA_DUPLICATE_COLUMNS_FOUND",
                     "The rows have two columns named `" + column.name + "`. Rename one.");
    }
    const Snapshot& table = transaction_.table();
    Metadata metadata = table.metadata;
    const bool redefines = overwrites_ && options_.Flag("overwriteSchema");
    if (redefines && (is_dynamic_ || replaced_ != nullptr) && transaction_.table_exists()) {
      throw SqlError(is_dynamic_ ? "DELTA_OVERWRITE_SCHEMA_WITH_DYNAMIC_PARTITION_OVERWRITE"
                                 : "DELTA_ILLEGAL_USAGE",
                     "overwriteSchema needs an overwrite of all rows.");
    }
    if (!transaction_.table_exists()) {
      metadata.properties = PropertiesOf({}, options_);
      AddDefaults(transaction_.session(), metadata.properties);
    }
    if (!transaction_.table_exists() || redefines) {
      Define(NewColumns(given), target_.partition_columns, metadata);
      return transaction_.SetMetadata(std::move(metadata));
    }
    if (!HasPartitioning(metadata, target_.partition_columns)) {
      throw SqlError("DELTA_METADATA_MISMATCH",
                     table.root + " is partitioned by (" +
                         Joined(metadata.partition_columns, ", ") +
                         "). To change that, overwrite it with the option overwriteSchema.");
    }
    const Schema merged = MergeSchemas(table.schema, given, /*strict=*/!request_.casts);
    if (Type::Struct(merged) == Type::Struct(table.schema)) return;
    if (!transaction_.options().Flag("mergeSchema", config_->Flag(settings::kDeltaAutoMerge))) {
      throw SqlError(
          "DELTA_METADATA_MISMATCH",
          "The rows have a column or field that " + table.root + " lacks. They are " +
              Type::Struct(given).ToString() + ", and the table is " +
              Type::Struct(table.schema).ToString() +
              ". Set the option mergeSchema to add it, or overwriteSchema to overwrite.");
    }
    SetSchema(merged, metadata);
    transaction_.SetMetadata(std::move(metadata));
  }

  const SaveRequest& request_;
  const FileTarget& target_;
  const std::shared_ptr<const Config> config_;
  const QueryClock clock_;
  Transaction transaction_;
  const Options options_;
  const bool overwrites_;
  ast::ExprPtr replaced_;
  bool is_dynamic_ = false;
};

void CheckAgrees(const Snapshot& table, const TableDefinition& definition,
                 const Properties& properties) {
  const auto fail = [&](const char* condition, const std::string& difference) {
    throw SqlError(condition, "The Delta table at " + table.root + " has " + difference +
                                  ". Leave that out of the statement, or use OR REPLACE.");
  };
  const Type columns = Type::Struct(table.schema);
  if (!definition.columns.empty() && Type::Struct(definition.columns) != columns) {
    fail("DELTA_CREATE_TABLE_SCHEME_MISMATCH", "the columns " + columns.ToString());
  }
  if (!HasPartitioning(table.metadata, definition.partition_columns)) {
    fail("DELTA_CREATE_TABLE_WITH_DIFFERENT_PARTITIONING", "another partitioning");
  }
  if (!std::ranges::includes(table.metadata.properties, properties)) {
    fail("DELTA_CREATE_TABLE_WITH_DIFFERENT_PROPERTY", "other properties");
  }
}

}  // namespace

bool Save(SessionState& session, const SaveRequest& request, const PlanPtr& rows,
          internal::Where where) {
  for (int attempt = 1;; ++attempt) {
    try {
      return Saver(session, request, where).Run(rows);
    } catch (const SqlError& error) {
      // Without a table at first, the modes that leave one alone must look again too.
      const bool may_repeat =
          request.target.mode != SaveMode::kOverwrite &&
          IsAmong(error.condition(), "DELTA_PROTOCOL_CHANGED DELTA_METADATA_CHANGED");
      if (!may_repeat || attempt == kMostAppendAttempts) throw;
    }
  }
}

void CheckIsNoTable(const FileTarget& target) {
  if (target.mode != SaveMode::kAppend && target.mode != SaveMode::kOverwrite) return;
  const Log log(target.path);
  if (!ValueOrThrow(log.file_system().Exists(log.root() + "/" + kLogFolder))) return;
  throw SqlError("DELTA_INVALID_FORMAT", log.root() + " is a Delta table. Use the format delta, " +
                                             "not " + target.format +
                                             ", or remove the table first.");
}

void CreateTable(SessionState& session, const FileTarget& target, const TableDefinition& definition,
                 const PlanPtr& rows, internal::Where where) {
  const Options options = Options::Of(target.options);
  for (const char* name : {"versionAsOf", "timestampAsOf"}) options.Refuse(name);
  Metadata metadata{.description = definition.comment,
                    .properties = PropertiesOf(definition.properties, options)};
  if (rows == nullptr && !definition.replaces) {
    const SnapshotPtr found = Log(target.path).FindLatest();
    if (found != nullptr) return CheckAgrees(*found, definition, metadata.properties);
  }
  Transaction transaction(session, target.path, target.options, where);
  const std::string& root = transaction.log().root();
  if (transaction.table_exists() && !definition.replaces) {
    throw SqlError(
        "DELTA_CREATE_TABLE_WITH_NON_EMPTY_LOCATION",
        "There is a Delta table at " + root + ". Add OR REPLACE, or leave out the query.");
  }
  if (transaction.table_exists() &&
      (OverwritesDynamically(options) || options.Find("replaceWhere"))) {
    ThrowUnsupported("replacing only some rows together with a table's definition");
  }
  if (rows == nullptr && definition.columns.empty()) {
    throw SqlError("DELTA_SCHEMA_NOT_PROVIDED",
                   "A new Delta table at " + root + " needs columns or a query.");
  }
  if (!transaction.table_exists()) CheckFolderIsFree(transaction.log());
  metadata.created_at = NowInMillis();
  AddDefaults(session, metadata.properties);
  Define(rows != nullptr ? NewColumns(SchemaOf(rows->output)) : definition.columns,
         definition.partition_columns, metadata);
  // Before the new properties, which may lack delta.appendOnly, and have it only for later rows.
  RemoveAll(transaction);
  transaction.SetMetadata(metadata);
  if (rows != nullptr) {
    const std::optional<std::string> replaced = options.Find("replaceWhere");
    transaction.Write(ByName(rows, transaction), replaced ? ParseExpression(*replaced) : nullptr);
  }
  transaction.Commit({std::string(definition.replaces ? "CREATE OR REPLACE" : "CREATE") + " TABLE" +
                          (rows != nullptr ? " AS SELECT" : ""),
                      {{"partitionBy", JsonArray(metadata.partition_columns)},
                       {"properties", JsonMap(metadata.properties)}}});
}

}  // namespace minispark::sql::delta
