#include "driver/sql/delta/delta_table.h"

#include <absl/strings/str_format.h>

#include <algorithm>
#include <unordered_map>

#include "common/columnar/sql_error.h"
#include "common/config.h"
#include "driver/sql/delta/features.h"
#include "driver/sql/delta/file_facts.h"
#include "driver/sql/delta/log.h"
#include "driver/sql/delta/logged_parquet.h"
#include "driver/sql/delta/snapshot_scope.h"
#include "driver/sql/files/file_table.h"
#include "driver/sql/files/metadata_columns.h"
#include "driver/sql/optimizer/rewrite.h"
#include "driver/sql/parser/spelling.h"
#include "executor/sql/evaluator.h"
#include "executor/sql/formats/conform.h"
#include "executor/sql/formats/session_options.h"
#include "executor/sql/functions/coercion.h"

namespace minispark::sql::delta {
namespace {

constexpr char kVersionOption[] = "versionAsOf";
constexpr char kTimeOption[] = "timestampAsOf";

std::string Described(const Snapshot& table) {
  return absl::StrFormat("delta %s version %d", table.root, table.version);
}

// Its columns have their physical names. With `numbered`, kFileColumn is the last.
TablePtr TableOfFiles(const Snapshot& table, const FileList& files, const Options& options,
                      bool numbered) {
  ScanSpec spec{.options = options, .partitioning = PartitionSchema(table)};
  for (const Field& field : PhysicalSchema(table)) {
    if (!FindField(spec.partitioning, field.name)) spec.stored.push_back(field);
  }
  const FactReader facts(options);
  std::unordered_map<std::string, FilePtr> by_path;
  for (const FilePtr& file : files) {
    if (!file->deletion_vector.empty()) RefuseReading(table.root, "deletionVectors in use");
    std::vector<Value> values = facts.PartitionValuesOf(*file, spec.partitioning);
    if (numbered) values.push_back(Value::Integer(std::ssize(spec.files)));
    const FileInfo info{PathOf(table.root, *file), static_cast<uint64_t>(file->size), kAnyVersion};
    spec.files.push_back({info, std::move(values)});
    by_path[info.path] = file;
  }
  if (numbered) spec.partitioning.push_back({kFileColumn, TypeId::kInt});
  return MakeFileTable(Described(table), MakeLoggedParquet(table.root, std::move(by_path)),
                       std::move(spec));
}

// The columns of `output` by their names in the table, which `files` is of.
PlanPtr ScanByName(const Snapshot& table, const TablePtr& files, const Attributes& output) {
  const Schema physical = PhysicalSchema(table);
  node::Scan scan{files};
  Attributes stored;
  node::Project renamed;
  for (const Attribute& column : output) {
    const std::optional<int> place = FindField(table.schema, column.name);
    if (!place || table.schema[*place].type != column.type ||
        table.schema[*place].nullable > column.nullable) {
      throw SqlError("DELTA_SCHEMA_CHANGE_SINCE_ANALYSIS",
                     "The column `" + column.name + "` of " + table.root +
                         " has changed since this DataFrame or view was made. Make it again.");
    }
    const Field& field = physical[*place];
    scan.columns.push_back(*FindField(files->schema(), field.name));
    // Under column mapping, the fields of structs have other names.
    const bool is_same = field.type == column.type;
    stored.push_back(is_same ? column : Attribute::New(column.name, field.type));
    const ExprPtr value = stored.back().AsExpr();
    renamed.exprs.push_back(is_same ? value : ResolveCast(value, column.type, DefaultConfig()));
  }
  const bool renames = IdsOf(stored) != IdsOf(output);
  PlanPtr plan = MakePlan(std::move(scan), {}, std::move(stored));
  return renames ? MakePlan(std::move(renamed), {plan}, output) : plan;
}

class DeltaTable : public LoggedTable {
 public:
  DeltaTable(const SnapshotPtr& opened, bool is_fixed, Options options)
      : root_(opened->root),
        fixed_(is_fixed ? opened : nullptr),
        options_(std::move(options)),
        schema_(VisibleSchema(opened->schema)),
        partition_columns_(opened->metadata.partition_columns),
        statistics_{.bytes = static_cast<double>(BytesOf(opened->files))} {}

  std::string Describe() const override { return "delta " + root_; }
  const Schema& schema() const override { return schema_; }
  const TableStatistics& statistics() const override { return statistics_; }
  std::vector<std::string> partition_columns() const override { return partition_columns_; }
  internal::NodePtr Scan(const ScanRequest& /*request*/) const override {
    throw Error("A plan that reads " + root_ + " was run without being optimized.");
  }

  TablePtr CurrentFiles() const override { return FilesOf(*Choose(/*scans=*/false)); }

  const std::string& root() const { return root_; }
  bool is_fixed() const { return fixed_ != nullptr; }
  const Options& options() const { return options_; }
  TablePtr FilesOf(const Snapshot& version) const {
    return TableOfFiles(version, version.files, options_, /*numbered=*/false);
  }
  SnapshotPtr Choose(bool scans) const {
    SnapshotPtr snapshot = fixed_ != nullptr ? fixed_ : SnapshotScope().Look(root_, scans);
    if (snapshot == nullptr) Log(root_).ThrowNoTable();
    return snapshot;
  }

 private:
  const std::string root_;
  const SnapshotPtr fixed_;
  const Options options_;
  const Schema schema_;
  const std::vector<std::string> partition_columns_;
  const TableStatistics statistics_;
};

const DeltaTable* ScannedBy(const Plan& plan) {
  const auto* scan = plan.As<node::Scan>();
  return scan == nullptr ? nullptr : dynamic_cast<const DeltaTable*>(scan->table.get());
}

// Null if the options name no version.
SnapshotPtr Travel(const Log& log, const Options& options) {
  const std::optional<std::string> time = options.Find(kTimeOption);
  const bool has_version = options.Find(kVersionOption).has_value();
  if (time && has_version) {
    throw SqlError("DELTA_ONEOF_IN_TIMETRAVEL", "Give a version or a timestamp, not both.");
  }
  if (has_version) return log.At(options.Number(kVersionOption, 0));
  if (!time) return nullptr;
  const std::optional<ParsedTime> parsed = ParseTimestamp(*time);
  if (!parsed) {
    throw SqlError("DELTA_TIMESTAMP_INVALID",
                   "'" + *time + "' is no time such as 2024-01-31 12:00:00.");
  }
  const std::string zone = options.Get("timeZone");
  return log.AtTime(parsed->ToUtc(TimeZone::Named(zone)), zone);
}

}  // namespace

PlanPtr PinSnapshots(const PlanPtr& query) {
  const SnapshotScope scope;
  // Scans of one table are told by its address.
  std::map<std::pair<SnapshotPtr, Properties>, TablePtr> opened;
  const Pass pin = [&](const PlanPtr& plan) {
    const DeltaTable* table = ScannedBy(*plan);
    if (table == nullptr) return plan;
    const SnapshotPtr snapshot = table->Choose(/*scans=*/true);
    TablePtr& files = opened[{snapshot, table->options().values}];
    if (files == nullptr) files = table->FilesOf(*snapshot);
    Attributes output = plan->output;
    const std::vector<int>& places = plan->As<node::Scan>()->columns;
    for (size_t i = 0; i < output.size(); ++i) output[i].name = table->schema()[places[i]].name;
    return ScanByName(*snapshot, files, output);
  };
  return ForEachTree(query, [&](const PlanPtr& tree) { return RewriteUp(tree, pin); });
}

bool IsDelta(const std::string& format) { return SameLetters(format, kFormat); }

bool NamesPath(const std::vector<std::string>& name) {
  return name.size() == 2 && IsDelta(name[0]) && name[1].find('/') != std::string::npos;
}

FileOptions TravelOptions(const ExprPtr& version, const ExprPtr& timestamp, const Config& config) {
  const auto as = [&](const ExprPtr& literal, TypeId type) {
    Value value = EvaluateConstant(ResolveCast(literal, type, config));
    if (!value.is_null()) return value;
    throw SqlError("INVALID_TIME_TRAVEL_SPEC", "The value after AS OF cannot be NULL.");
  };
  FileOptions options;
  if (version != nullptr) options[kVersionOption] = as(version, TypeId::kString).bytes();
  if (timestamp != nullptr && timestamp->type.is(TypeId::kTimestamp)) {
    // On the wall clock it could be ambiguous.
    std::string& text = options[kTimeOption];
    PrintTimestamp(static_cast<int64_t>(as(timestamp, TypeId::kTimestamp).integer()), text);
    text += 'Z';
  } else if (timestamp != nullptr) {
    options[kTimeOption] = as(timestamp, TypeId::kString).bytes();
  }
  return options;
}

bool ReadsNewest(const FileSource& source) {
  if (!IsDelta(source.format)) return false;
  const Options options = Options::Of(source.options);
  return !options.Find(kVersionOption) && !options.Find(kTimeOption);
}

TablePtr OpenTable(const FileSource& source, const Config& config) {
  if (source.paths.size() != 1) {
    throw SqlError("DELTA_OPERATION_MISSING_PATH", "A Delta table is read from just one path.");
  }
  if (source.schema) {
    throw SqlError("DELTA_UNSUPPORTED_SCHEMA_DURING_READ", "A Delta table has its own schema.");
  }
  Options options = SessionOptions(Format::kParquet, Options::Of(source.options), config);
  options.Refuse("readChangeFeed", "false");
  options.Refuse("readChangeData", "false");
  const Log log(source.paths[0]);
  const SnapshotPtr past = Travel(log, options);
  if (past != nullptr) CheckFilesExist(past->root, past->files);
  const SnapshotPtr snapshot = past != nullptr ? past : SnapshotScope().Look(log.root());
  if (snapshot == nullptr) log.ThrowNoTable();
  return std::make_shared<DeltaTable>(snapshot, past != nullptr, std::move(options));
}

SnapshotPtr SnapshotOf(const Table& table) {
  const auto* delta = dynamic_cast<const DeltaTable*>(&table);
  return delta == nullptr ? nullptr : delta->Choose(/*scans=*/false);
}

std::optional<std::string> FolderScannedBy(const Plan& plan) {
  const DeltaTable* table = ScannedBy(plan);
  if (table == nullptr || table->is_fixed()) return std::nullopt;
  return table->root();
}

TableEntry WithLog(TableEntry entry) {
  if (!IsDelta(entry.format)) return entry;
  const SnapshotPtr table = Log(entry.location).Latest();
  entry.columns = VisibleSchema(table->schema);
  entry.partition_columns = table->metadata.partition_columns;
  entry.comment = table->metadata.description;
  entry.properties = table->metadata.properties;
  return entry;
}

TableEntry EntryAt(const std::string& path) {
  return WithLog({.kind = TableEntry::Kind::kExternal, .format = kFormat, .location = path});
}

std::string RevisionOf(const std::string& path) {
  const SnapshotPtr snapshot = SnapshotScope().Look(Log(path).root());
  return snapshot == nullptr ? "" : snapshot->metadata.id + " " + std::to_string(snapshot->version);
}

PlanPtr ScanWithPlaces(const Snapshot& table, const FileList& files, const Config& config) {
  // No option may have it skip a file, whose rows would then be lost.
  Options options = SessionOptions(Format::kParquet, {}, config);
  options.Set("ignoreCorruptFiles", "false");
  options.Set("ignoreMissingFiles", "false");
  const TablePtr numbered = TableOfFiles(table, files, options, /*numbered=*/true);
  const TablePtr placed = WithMetadataColumns(numbered);
  Attributes output;
  for (const Field& field : VisibleSchema(table.schema)) {
    output.push_back(Attribute::New(field.name, field.type, field.nullable));
  }
  // A table that can be written has no column mapping, so this is a bare scan.
  node::Scan scan = *ScanByName(table, numbered, output)->As<node::Scan>();
  scan.table = placed;
  scan.columns.push_back(static_cast<int>(numbered->schema().size()) - 1);
  scan.columns.push_back(static_cast<int>(placed->schema().size()) - 1);
  output.push_back(Attribute::New(kFileColumn, TypeId::kInt));
  output.push_back(Attribute::New(kRowColumn, TypeId::kLong, /*nullable=*/false));
  return MakePlan(std::move(scan), {}, std::move(output));
}

Schema PartitionSchema(const Snapshot& table) {
  const Schema physical = PhysicalSchema(table);
  Schema columns;
  for (const std::string& name : table.metadata.partition_columns) {
    columns.push_back(physical[*FindField(table.schema, name)]);
  }
  return columns;
}

}  // namespace minispark::sql::delta
