#include "driver/sql/files/file_table.h"

#include <algorithm>
#include <mutex>
#include <set>

#include "common/columnar/builder.h"
#include "common/columnar/sql_error.h"
#include "common/sql_settings.h"
#include "common/status.h"
#include "common/storage/file_system.h"
#include "driver/input_hosts.h"
#include "driver/runtime.h"
#include "driver/sql/files/discovery.h"
#include "driver/sql/files/field_columns.h"
#include "driver/sql/files/files.h"
#include "driver/sql/files/metadata_columns.h"
#include "driver/sql/files/pruning.h"
#include "executor/sql/evaluator.h"
#include "executor/sql/formats/binary_files.h"
#include "executor/sql/formats/conform.h"
#include "executor/sql/formats/file_scan.h"
#include "executor/sql/formats/partition_path.h"
#include "executor/sql/formats/session_options.h"
#include "executor/sql/functions/python.h"

namespace minispark::sql {
namespace {

// Any file may lack any value.
Field Nullable(const Field& field) {
  return {field.name, ConvertLeaves(field.type, std::identity()), true, field.metadata};
}

// Those that are the same for all rows of a file, and then the PlaceColumns.
const Schema& MetadataColumns() {
  static const Schema kColumns = {{kFileUriColumn, TypeId::kString, false},
                                  {"file_path", TypeId::kString, false},
                                  {"file_name", TypeId::kString, false},
                                  {"file_size", TypeId::kLong, false},
                                  {"file_modification_time", TypeId::kTimestamp, false},
                                  {"file_block_start", TypeId::kLong, false},
                                  {"file_block_length", TypeId::kLong, false},
                                  {"row_index", TypeId::kLong, false}};
  return kColumns;
}

std::string UriOf(const FileInfo& file) {
  return (IsRemote(file.path) ? "" : "file://") + EscapeForUri(file.path);
}

// They count as partition columns, so that filters on them skip files.
ScanSpec WithFileMetadata(ScanSpec table, const FileFormat& format) {
  table.partitioning.insert(table.partitioning.end(), MetadataColumns().begin(),
                            MetadataColumns().end() - kPlaceColumns);
  for (ScanFile& file : table.files) {
    const std::string path = EscapeForUri(file.info.path);
    // Spark counts whole milliseconds.
    const int64_t millis = format.ModifiedAt(file.info) / 1000;
    file.partition_values.insert(
        file.partition_values.end(),
        {Value::Bytes(UriOf(file.info)), Value::Bytes((IsRemote(path) ? "" : "file:") + path),
         Value::Bytes(path.substr(path.rfind('/') + 1)), Value::Integer(file.info.size),
         Value::Integer(millis * 1000)});
  }
  return table;
}

bool IsFieldColumn(const Field& field) {
  return field.name.find(kFieldSeparator) != std::string::npos;
}

// For the fields of structs, also within each other.
Schema WithFieldsAfter(Schema columns) {
  for (size_t i = 0; i < columns.size(); ++i) {
    const Field owner = columns[i];
    if (!owner.type.is(TypeId::kStruct)) continue;
    for (const Field& field : owner.type.children()) {
      if (!IsFieldColumn(field)) columns.push_back({FieldColumnName(owner, field), field.type});
    }
  }
  return columns;
}

// Without the files that the options say to ignore, as far as a look at each tells.
ScanSpec Readable(ScanSpec table, const FileFormat& format) {
  const Options& options = table.options;
  if (!options.Flag("ignoreCorruptFiles") && !options.Flag("ignoreMissingFiles")) return table;
  std::erase_if(table.files, [&](const ScanFile& file) {
    return !ReadUnlessIgnored(file.info, options, [&] { format.Probe(file.info, options); });
  });
  return table;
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
    if (columns.empty() || columns[0] < scan.stored.size() ||
        columns.back() >= scan.first_place_column() || IsVolatile(*filter) ||
        AnyOf(*filter, IsPythonCall)) {
      return false;
    }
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
    bounds.resize(bounds.size() + kPlaceColumns);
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

// The pieces of Parquet and ORC count rows and stripes, which are taken to be equally large.
std::shared_ptr<void> Located(const ScanSpec& scan) {
  std::vector<uint64_t> ends(scan.files.size(), 1);
  for (const FileSplit& split : scan.splits) {
    for (const FilePiece& piece : split) ends[piece.file] = std::max(ends[piece.file], piece.end);
  }
  std::vector<std::vector<InputPiece>> partitions;
  for (const FileSplit& split : scan.splits) {
    std::vector<InputPiece>& pieces = partitions.emplace_back();
    for (const FilePiece& piece : split) {
      const FileInfo& file = scan.files[piece.file].info;
      const auto byte_at = [&](uint64_t place) {
        return static_cast<uint64_t>(Int128{file.size} * place / ends[piece.file]);
      };
      pieces.push_back({file, {byte_at(piece.begin), byte_at(piece.end) - byte_at(piece.begin)}});
    }
  }
  return LocateInput(partitions);
}

class FileTable : public Table {
 public:
  FileTable(std::string description, std::shared_ptr<const FileFormat> format, ScanSpec files,
            bool has_metadata = false)
      : description_(std::move(description)),
        format_(std::move(format)),
        files_(std::move(files)),
        has_metadata_(has_metadata),
        schema_(files_.stored) {
    for (const Field& field : files_.partitioning) schema_.push_back(Nullable(field));
    if (!has_metadata) return;
    schema_.resize(schema_.size() + kPlaceColumns - MetadataColumns().size());
    schema_.insert(schema_.end(), MetadataColumns().begin(), MetadataColumns().end());
  }

  // Null if this is it.
  TablePtr WithMetadata() const {
    const std::lock_guard lock(mutex_);
    if (!has_metadata_ && with_metadata_ == nullptr) {
      with_metadata_ = std::make_shared<FileTable>(description_, format_,
                                                   WithFileMetadata(files_, *format_), true);
    }
    return with_metadata_;
  }

  // Null if this is it.
  TablePtr WithFields() const {
    const std::lock_guard lock(mutex_);
    if (with_fields_ == nullptr && std::ranges::none_of(files_.stored, IsFieldColumn)) {
      ScanSpec files = files_;
      files.stored = WithFieldsAfter(files_.stored);
      with_fields_ =
          std::make_shared<FileTable>(description_, format_, std::move(files), has_metadata_);
    }
    return with_fields_;
  }

  TablePtr WithOptions(Options options) const {
    ScanSpec files = files_;
    files.options = std::move(options);
    return std::make_shared<FileTable>(description_, format_, std::move(files));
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
    const std::lock_guard lock(mutex_);
    if (statistics_) return *statistics_;
    TableStatistics measured = format_->Measure(Readable(files_, *format_));
    for (const ScanFile& file : files_.files) measured.bytes += static_cast<double>(file.info.size);
    measured.columns.resize(files_.stored.size());
    for (size_t column = 0; column < files_.partitioning.size(); ++column) {
      measured.columns.push_back(MeasurePartitions(files_, column));
    }
    measured.columns.resize(schema_.size());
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
    scan = Readable(std::move(scan), *format_);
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
                                            .shuffles = request.shuffles,
                                            .resource = Located(scan)});
  }

 private:
  const std::string description_;
  const std::shared_ptr<const FileFormat> format_;
  const ScanSpec files_;
  const bool has_metadata_;
  Schema schema_;
  mutable std::mutex mutex_;
  mutable TablePtr with_metadata_;
  mutable TablePtr with_fields_;
  mutable std::optional<TableStatistics> statistics_;
};

}  // namespace

TablePtr MakeFileTable(std::string description, std::unique_ptr<FileFormat> format,
                       ScanSpec files) {
  return std::make_shared<FileTable>(std::move(description), std::move(format), std::move(files));
}

std::vector<std::string> InputFilesOf(const Table& table) {
  if (const auto* logged = dynamic_cast<const LoggedTable*>(&table)) {
    return InputFilesOf(*logged->CurrentFiles());
  }
  std::vector<std::string> uris;
  if (const auto* files = dynamic_cast<const FileTable*>(&table)) {
    for (const ScanFile& file : files->files().files) uris.push_back(UriOf(file.info));
  }
  return uris;
}

TablePtr WithSettings(const TablePtr& table, const FileOptions& given, const Config& config) {
  const auto* files = dynamic_cast<const FileTable*>(table.get());
  if (files == nullptr || HoldsBinaryFiles(files->files())) return table;
  Options options = SessionOptions(files->files().format, Options::Of(given), config);
  if (options.values == files->files().options.values) return table;
  return files->WithOptions(std::move(options));
}

Schema MetadataFieldsOf(const Table& table) {
  const auto* files = dynamic_cast<const FileTable*>(&table);
  if (files == nullptr && dynamic_cast<const LoggedTable*>(&table) == nullptr) return {};
  Schema fields;
  for (const char* name : {"file_path", "file_name", "file_size", "file_block_start",
                           "file_block_length", "file_modification_time", "row_index"}) {
    fields.push_back(MetadataColumns()[*FindField(MetadataColumns(), name)]);
  }
  if (files != nullptr && files->files().format != Format::kParquet) fields.pop_back();
  return fields;
}

TablePtr WithMetadataColumns(const TablePtr& table) {
  const auto* files = dynamic_cast<const FileTable*>(table.get());
  if (files == nullptr) return nullptr;
  const TablePtr wider = files->WithMetadata();
  return wider != nullptr ? wider : table;
}

std::string FieldColumnName(const Field& owner, const Field& field) {
  return owner.name + kFieldSeparator + field.name;
}

TablePtr WithFieldColumns(const TablePtr& table) {
  const auto* files = dynamic_cast<const FileTable*>(table.get());
  if (files == nullptr || files->files().format != Format::kParquet) return nullptr;
  const TablePtr wider = files->WithFields();
  return wider != nullptr ? wider : table;
}

TablePtr OpenFiles(const FileSource& source, const std::shared_ptr<internal::Runtime>& runtime,
                   const Config& config, internal::Where where) {
  const bool is_binary = IsBinaryFormat(source.format);
  ScanSpec table{is_binary ? Format::kText : ParseFormat(source.format)};
  table.options = SessionOptions(table.format, Options::Of(source.options), config);
  if (is_binary) table.options.Set(kBinaryFormat, "true");
  table.schema_is_declared = source.schema.has_value();
  DiscoverFiles(source, table);
  std::string description = is_binary ? kBinaryFormat : NameOf(table.format);
  if (!source.paths.empty()) description += " " + source.paths[0];
  if (source.paths.size() > 1) description += ", ...";

  std::unique_ptr<FileFormat> format = table.format == Format::kParquet ? MakeParquetFormat()
                                       : table.format == Format::kOrc   ? MakeOrcFormat()
                                                                        : MakeRecordFormat();
  table = Readable(std::move(table), *format);
  Schema columns;
  if (source.schema) {
    columns = *source.schema;
  } else if (is_binary) {
    columns = BinaryFileColumns();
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
  is_binary ? CheckBinaryFileColumns(table.stored)
            : CheckColumns(table.format, table.stored, /*for_writing=*/false);
  return MakeFileTable(std::move(description), std::move(format), std::move(table));
}

}  // namespace minispark::sql
