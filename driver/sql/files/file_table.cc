#include <algorithm>
#include <mutex>
#include <set>

#include "common/columnar/builder.h"
#include "common/columnar/sql_error.h"
#include "common/sql_settings.h"
#include "driver/runtime.h"
#include "driver/sql/files/discovery.h"
#include "driver/sql/files/file_format.h"
#include "driver/sql/files/files.h"
#include "driver/sql/files/pruning.h"
#include "executor/sql/evaluator.h"
#include "executor/sql/formats/conform.h"
#include "executor/sql/formats/file_scan.h"
#include "executor/sql/formats/partition_path.h"
#include "executor/sql/functions/python.h"

namespace minispark::sql {
namespace {

// Any file may lack any value.
Field Nullable(const Field& field) {
  if (!field.type.is_nested()) return {field.name, field.type};
  Schema children;
  for (const Field& child : field.type.children()) children.push_back(Nullable(child));
  return {field.name, field.type.is(TypeId::kArray) ? Type::Array(children[0].type)
                      : field.type.is(TypeId::kMap) ? Type::Map(children[0].type, children[1].type)
                                                    : Type::Struct(children)};
}

// One row for each file. The stored columns are unset.
Batch PartitionValuesOf(const ScanSpec& scan) {
  Batch values{static_cast<int>(scan.files.size()), std::vector<Vector>(scan.stored.size())};
  for (size_t column = 0; column < scan.partitioning.size(); ++column) {
    VectorBuilder builder(scan.partitioning[column].type);
    for (const ScanFile& file : scan.files) builder.Append(file.partition_values[column]);
    values.columns.push_back(builder.Finish());
  }
  return values;
}

// Applies the filters on partition columns alone to whole files, and drops them from the scan.
void PrunePartitions(ScanSpec& scan) {
  if (scan.partitioning.empty() || scan.files.empty()) return;
  Exprs on_files;
  std::erase_if(scan.filters, [&](const ExprPtr& filter) {
    const std::vector<ColumnId> columns = ColumnsOf(*filter);
    if (columns.empty() || columns[0] < scan.stored.size() || IsVolatile(*filter) ||
        AnyOf(*filter, IsPythonCall))
      return false;
    on_files.push_back(filter);
    return true;
  });
  Predicate predicate(MakeAnd(on_files));
  std::vector<ScanFile> kept;
  for (const uint32_t index : predicate.Select(PartitionValuesOf(scan))) {
    std::vector<ValueBounds> bounds(scan.stored.size());
    for (const Value& value : scan.files[index].partition_values) {
      bounds.push_back({value, value, value.is_null(), !value.is_null()});
    }
    if (MayHaveMatches(scan, [&](int column) -> auto& { return bounds[column]; })) {
      kept.push_back(std::move(scan.files[index]));
    }
  }
  scan.files = std::move(kept);
}

ColumnStatistics MeasurePartitions(const ScanSpec& table, size_t column) {
  const Type& type = table.partitioning[column].type;
  const auto less = [&](const Value& a, const Value& b) { return CompareValues(a, b, type) < 0; };
  std::set<Value, decltype(less)> values(less);
  for (const ScanFile& file : table.files) {
    if (!file.partition_values[column].is_null()) values.insert(file.partition_values[column]);
  }
  if (values.empty()) return {};
  return {*values.begin(), *values.rbegin(), values.size(), 1.0 * WidthOf(type.layout())};
}

class FileTable : public Table {
 public:
  FileTable(std::string description, std::unique_ptr<FileFormat> format, ScanSpec files)
      : description_(std::move(description)),
        format_(std::move(format)),
        files_(std::move(files)),
        schema_(files_.stored) {
    for (const Field& field : files_.partitioning) schema_.push_back(Nullable(field));
  }

  std::string Describe() const override { return description_; }
  const Schema& schema() const override { return schema_; }
  bool applies_filters() const override { return true; }
  const ScanSpec& files() const { return files_; }

  std::vector<std::string> partition_columns() const override {
    std::vector<std::string> names;
    names.reserve(files_.partitioning.size());
    for (const Field& field : files_.partitioning) names.push_back(field.name);
    return names;
  }

  const TableStatistics& statistics() const override {
    const std::lock_guard lock(measuring_);
    if (statistics_) return *statistics_;
    TableStatistics measured = format_->Measure(files_);
    for (const ScanFile& file : files_.files) measured.bytes += static_cast<double>(file.info.size);
    measured.columns.resize(files_.stored.size());
    for (size_t column = 0; column < files_.partitioning.size(); ++column) {
      measured.columns.push_back(MeasurePartitions(files_, column));
    }
    return statistics_.emplace(std::move(measured));
  }

  internal::NodePtr Scan(const ScanRequest& request) const override {
    ScanSpec scan = files_;
    scan.columns = request.columns;
    scan.key_filters = request.key_filters;
    for (const ExprPtr& filter : request.filters) {
      for (const ExprPtr& condition : ConjunctsOf(filter)) scan.filters.push_back(condition);
    }
    PrunePartitions(scan);
    const int64_t max_bytes =
        std::max<int64_t>(1, request.config.Number(settings::kSqlMaxPartitionBytes));
    scan.splits = DealUnits(format_->UnitsOf(scan, max_bytes),
                            request.runtime->default_parallelism(), max_bytes);
    return std::make_shared<internal::Node>(
        request.runtime, internal::NodeSpec{.operation = "Scan",
                                            .where = request.where,
                                            .partitions = internal::CheckPartitions(
                                                std::ssize(scan.splits), "A scan"),
                                            .kernel = internal::kKernelId<FileScan>,
                                            .payload = internal::Serialize(request.tag, scan),
                                            .shuffles = request.shuffles});
  }

 private:
  const std::string description_;
  const std::unique_ptr<FileFormat> format_;
  const ScanSpec files_;
  Schema schema_;
  mutable std::mutex measuring_;
  mutable std::optional<TableStatistics> statistics_;
};

}  // namespace

std::vector<std::string> InputFilesOf(const Table& table) {
  std::vector<std::string> uris;
  if (const auto* files = dynamic_cast<const FileTable*>(&table)) {
    for (const ScanFile& file : files->files().files)
      uris.push_back("file://" + EscapeForUri(file.info.path));
  }
  return uris;
}

TablePtr OpenFiles(const FileSource& source, const std::shared_ptr<internal::Runtime>& runtime,
                   const Config& config, internal::Where where) {
  ScanSpec table{ParseFormat(source.format), OptionsWithTimeZone(source.options, config)};
  table.options.Refuse({"ignoreCorruptFiles", "ignoreMissingFiles", "modifiedBefore",
                        "modifiedAfter", "singleVariantColumn"});
  table.schema_is_declared = source.schema.has_value();
  DiscoverFiles(source, table);
  std::string description = NameOf(table.format);
  if (!source.paths.empty()) description += " " + source.paths[0];
  if (source.paths.size() > 1) description += ", ...";

  std::unique_ptr<FileFormat> format =
      table.format == Format::kParquet ? MakeParquetFormat() : MakeRecordFormat();
  Schema columns;
  if (source.schema) {
    columns = *source.schema;
  } else if (table.format == Format::kText) {
    columns = {{"value", TypeId::kString}};
  } else if (!table.files.empty()) {
    columns = format->InferSchema(table, runtime, where);
  } else {
    throw SqlError("UNABLE_TO_INFER_SCHEMA",
                   "There is no data in " + description + " to infer a schema from. Give one.");
  }
  for (const Field& field : columns) {
    if (!FindField(table.partitioning, field.name)) table.stored.push_back(Nullable(field));
  }
  CheckColumns(table.format, table.stored, /*for_writing=*/false);
  return std::make_shared<FileTable>(std::move(description), std::move(format), std::move(table));
}

}  // namespace minispark::sql
