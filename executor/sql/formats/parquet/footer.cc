#include "executor/sql/formats/parquet/footer.h"

#include <absl/strings/str_split.h>
#include <arrow/type_traits.h>
#include <arrow/util/key_value_metadata.h>
#include <parquet/arrow/schema.h>
#include <parquet/metadata.h>
#include <parquet/statistics.h>

#include <cmath>
#include <map>
#include <mutex>

#include "common/columnar/sql_error.h"
#include "executor/sql/formats/arrow_conversion.h"
#include "executor/sql/formats/conform.h"
#include "executor/sql/formats/scan_spec.h"
#include "executor/sql/formats/schema_json.h"
#include "executor/sql/formats/stored_file.h"
#include "executor/sql/functions/coercion.h"

namespace minispark::sql {
namespace {

using Kind = PlainForm::Kind;
using Physical = parquet::Type;
using parquet::arrow::SchemaField;

// As stored. In memory they take about ten times that.
constexpr int64_t kMaxCachedBytes = 16 << 20;

std::shared_ptr<parquet::FileMetaData> ReadMetadata(const FileInfo& info) {
  constexpr int64_t kTailBytes = 8;
  const auto size = static_cast<int64_t>(info.size);
  StoredFile file(info);
  std::string bytes(kTailBytes, '\0');
  if (size > kTailBytes) file.Read(size - kTailBytes, kTailBytes, bytes.data());
  if (bytes.ends_with("PARE")) throw DamagedData("Encrypted Parquet files are not supported.");
  const int64_t length = LoadAs<uint32_t>(bytes.data());
  if (!bytes.ends_with("PAR1") || length > size - kTailBytes) {
    throw DamagedData("It is not a Parquet file, or its end is missing.");
  }
  bytes.resize(length);
  file.Read(size - kTailBytes - length, length, bytes.data());
  return parquet::FileMetaData::Make(bytes.data(), length);
}

PlainForm FormOf(const parquet::ColumnDescriptor& column, const arrow::DataType& arrow_type) {
  const bool is_unsigned = arrow_type.id() == arrow::Type::UINT32 ||  //
                           arrow_type.id() == arrow::Type::UINT64;
  const Kind integer = is_unsigned ? Kind::kUnsigned : Kind::kSigned;
  const bool is_decimal = arrow::is_decimal(arrow_type.id());
  switch (column.physical_type()) {
    case Physical::BOOLEAN:
      return {Kind::kSigned, 1};
    case Physical::INT32:
      return {integer, 4};
    case Physical::INT64: {
      if (arrow_type.id() != arrow::Type::TIMESTAMP) return {integer, 8};
      const auto unit = static_cast<const arrow::TimestampType&>(arrow_type).unit();
      if (unit == arrow::TimeUnit::MICRO) return {Kind::kSigned, 8};
      return {unit == arrow::TimeUnit::MILLI ? Kind::kMillis : Kind::kNanos, 8};
    }
    case Physical::INT96:
      return {Kind::kInt96, 12};
    case Physical::FLOAT:
      return {Kind::kFloating, 4};
    case Physical::DOUBLE:
      return {Kind::kFloating, 8};
    case Physical::BYTE_ARRAY:
      return {is_decimal ? Kind::kSizedBigEndian : Kind::kText, 4};
    default:
      return {is_decimal ? Kind::kBigEndian : Kind::kFixedText, column.type_length()};
  }
}

ParquetColumn LeafOf(const SchemaField& field, const parquet::ColumnDescriptor& stored) {
  const arrow::DataType& type = *field.field->type();
  ParquetColumn leaf{.type = TypeFromArrow(type),
                     .first_leaf = field.column_index,
                     .leaves = 1,
                     .definition = stored.max_definition_level(),
                     .repetition = stored.max_repetition_level(),
                     .form = FormOf(stored, type)};
  if (leaf.definition > std::numeric_limits<uint8_t>::max()) ThrowUnsupported("such deep types");
  if (stored.physical_type() == Physical::INT96) {
    leaf.type = TypeId::kTimestamp;
  } else if (leaf.type.is(TypeId::kNull)) {
    // As in Spark, a column that is marked as always NULL has the type in which it is stored.
    stored.physical_type() == Physical::INT32 ? void(leaf.type = TypeId::kInt)
                                              : void(leaf.form = {Kind::kSigned, 1});
  }
  return leaf;
}

ParquetColumn ColumnOf(const SchemaField& field, const parquet::SchemaDescriptor& schema,
                       int depth) {
  if (depth > ParquetFooter::kMaxDepth) ThrowUnsupported("types nested more than 100 deep");
  if (field.is_leaf()) return LeafOf(field, *schema.Column(field.column_index));
  const arrow::Type::type kind = field.field->type()->id();
  // Arrow has the levels of a list's items.
  const int own_level = kind == arrow::Type::STRUCT ? 0 : 1;
  ParquetColumn column{.definition = field.level_info.def_level - own_level,
                       .repetition = field.level_info.rep_level - own_level};
  Schema parts;
  for (const SchemaField& child :
       (kind == arrow::Type::MAP ? field.children.at(0) : field).children) {
    const ParquetColumn& part = column.children.emplace_back(ColumnOf(child, schema, depth + 1));
    if (column.leaves == 0) column.first_leaf = part.first_leaf;
    column.leaves += part.leaves;
    parts.push_back({child.field->name(), part.type});
  }
  column.type = kind == arrow::Type::STRUCT ? Type::Struct(std::move(parts))
                : kind == arrow::Type::MAP  ? Type::Map(parts.at(0).type, parts.at(1).type)
                                            : Type::Array(parts.at(0).type);
  return column;
}

void AddColumn(const SchemaField& field, ParquetFooter& footer) {
  try {
    footer.columns.push_back(ColumnOf(field, *footer.metadata->schema(), 0));
  } catch (const SqlError&) {
    footer.columns.push_back({.unsupported = field.field->type()->ToString()});
  }
  footer.schema.push_back({field.field->name(), footer.columns.back().type});
}

Value BoundOf(std::string bytes, PlainForm form, const Type& type) {
  if (type.layout() == Layout::kText) return Value::Bytes(std::move(bytes));
  if (bytes.size() != form.width || form.has_lengths() || form.kind == Kind::kInt96) return {};
  bytes.append(sizeof(Int128), '\0');
  Vector bound = Vector::Flat(type, 1);
  PlainDecoder(form, type.layout(), bytes).Read({0, 1}, bound.mutable_data<char>());
  return bound.ValueAt(0);
}

ValueBounds BoundsOf(const parquet::ColumnChunkMetaData& chunk, const ParquetColumn& column) {
  const Type& type = column.type;
  ValueBounds bounds{.may_have_nulls = column.definition > 0};
  // This is false, too, for writers that are known to have sorted wrongly.
  if (!chunk.is_stats_set()) return bounds;
  const std::shared_ptr<parquet::EncodedStatistics> stored = chunk.encoded_statistics();
  if (stored == nullptr) return bounds;
  if (stored->has_null_count && stored->null_count >= 0) {
    bounds.may_have_nulls = stored->null_count > 0;
    bounds.may_have_values = stored->null_count != chunk.num_values();
  }
  if (!stored->has_min || !stored->has_max) return bounds;
  Value least = BoundOf(stored->min(), column.form, type);
  Value most = BoundOf(stored->max(), column.form, type);
  if (type.is_floating() && (std::isnan(least.real()) || std::isnan(most.real()))) return bounds;
  bounds.least = std::move(least);
  bounds.most = std::move(most);
  return bounds;
}

void SetChunks(const parquet::RowGroupMetaData& group, const ParquetColumn& column, bool is_part,
               std::vector<ParquetChunk>& chunks) {
  for (const ParquetColumn& child : column.children) SetChunks(group, child, true, chunks);
  if (column.type.is_nested() || column.leaves == 0) return;
  const std::unique_ptr<parquet::ColumnChunkMetaData> stored = group.ColumnChunk(column.first_leaf);
  ParquetChunk& chunk = chunks[column.first_leaf];
  chunk = {.offset = stored->data_page_offset(),
           .stored_bytes = std::max<int64_t>(0, stored->total_compressed_size()),
           .uncompressed_bytes = std::max<int64_t>(0, stored->total_uncompressed_size()),
           .entries = std::max<int64_t>(0, stored->num_values()),
           .codec = stored->compression()};
  if (stored->has_dictionary_page() && stored->dictionary_page_offset() > 0) {
    chunk.offset = std::min(chunk.offset, stored->dictionary_page_offset());
  }
  if (column.repetition > 0 || column.type.is(TypeId::kNull)) return;
  chunk.bounds = BoundsOf(*stored, column);
  // Not all writers count the fields of a NULL struct as NULLs.
  if (is_part) chunk.bounds.may_have_nulls = true;
}

// Parquet's schema wins wherever the two disagree about what is stored.
Type Annotated(const Type& stored, const Type& declared) {
  if (IsInterval(declared) || declared.is(TypeId::kVariant)) {
    return !stored.is(TypeId::kNull) && CanConform(stored, declared) ? declared : stored;
  }
  if (!stored.is_nested() || stored.id() != declared.id()) return stored;
  Schema children = stored.children();
  for (Field& child : children) {
    const std::optional<int> place = FindField(declared.children(), child.name);
    if (!place) continue;
    child.type = Annotated(child.type, declared.children()[*place].type);
    child.metadata = declared.children()[*place].metadata;
  }
  return WithChildren(stored, std::move(children));
}

void ReadSparkNotes(const arrow::KeyValueMetadata& notes, ParquetFooter& footer) {
  if (const auto version = notes.Get(kSparkVersionKey); version.ok()) {
    footer.has_legacy_datetimes =
        *version < "3.0.0" || notes.Contains("org.apache.spark.legacyDateTime");
    footer.has_legacy_int96 = *version < "3.1.0" || notes.Contains("org.apache.spark.legacyINT96");
    footer.time_zone = notes.Get("org.apache.spark.timeZone").ValueOr("");
  }
  const auto schema = notes.Get(kSparkSchemaKey);
  if (!schema.ok()) return;
  try {
    footer.declared = Annotated(Type::Struct(footer.schema), TypeFromJson(*schema)).children();
  } catch (const SqlError&) {
    // It has a type that minispark lacks.
    return;
  }
}

std::shared_ptr<const ParquetFooter> ReadFooter(const FileInfo& file) try {
  auto footer = std::make_shared<ParquetFooter>();
  footer->metadata = ReadMetadata(file);
  // As in Spark, the schema that Arrow's writers store beside Parquet's does not count.
  parquet::arrow::SchemaManifest manifest;
  PARQUET_THROW_NOT_OK(parquet::arrow::SchemaManifest::Make(
      footer->metadata->schema(), nullptr, parquet::ArrowReaderProperties(), &manifest));
  for (const SchemaField& field : manifest.schema_fields) AddColumn(field, *footer);
  footer->declared = footer->schema;
  if (const auto& notes = footer->metadata->key_value_metadata()) ReadSparkNotes(*notes, *footer);
  int64_t rows = 0;
  for (int i = 0; i < footer->metadata->num_row_groups(); ++i) {
    const std::unique_ptr<parquet::RowGroupMetaData> stored = footer->metadata->RowGroup(i);
    ParquetRowGroup& group = footer->groups.emplace_back(ParquetRowGroup{stored->num_rows(), rows});
    if (group.rows < 0 || __builtin_add_overflow(rows, group.rows, &rows)) {
      throw DamagedData("A row group has an impossible number of rows.");
    }
    group.chunks.resize(footer->metadata->num_columns());
    for (const ParquetColumn& column : footer->columns) {
      SetChunks(*stored, column, /*is_part=*/false, group.chunks);
    }
  }
  return footer;
} catch (const Error&) {
  throw;
} catch (const std::exception& error) {
  ThrowUnreadable(file.path, error.what(), "CANNOT_READ_FILE_FOOTER");
}

}  // namespace

const ParquetColumn* ParquetFooter::Find(const std::string& name) const {
  static const ParquetColumn kWithinOther{.unsupported = "within what is no struct"};
  if (const std::optional<int> place = FindField(schema, name)) return &columns[*place];
  const ParquetColumn* found = nullptr;
  for (const auto part : absl::StrSplit(name, kFieldSeparator)) {
    if (found != nullptr && !found->type.is(TypeId::kStruct)) {
      return found->type.is(TypeId::kNull) ? found : &kWithinOther;
    }
    const std::optional<int> place =
        FindField(found != nullptr ? found->type.children() : schema, {part.data(), part.size()});
    if (!place) return nullptr;
    found = &(found != nullptr ? found->children : columns)[*place];
  }
  return found;
}

std::shared_ptr<const ParquetFooter> ParquetFooter::Of(const FileInfo& file) {
  static struct Cache {
    std::mutex mutex;
    std::map<std::tuple<std::string, uint64_t, uint64_t>, std::shared_ptr<const ParquetFooter>> all;
    int64_t bytes = 0;
  }& cache = *new Cache;
  const std::tuple key(file.path, file.size, file.version);
  std::unique_lock lock(cache.mutex);
  if (const auto found = cache.all.find(key); found != cache.all.end()) return found->second;
  lock.unlock();
  std::shared_ptr<const ParquetFooter> footer = ReadFooter(file);
  lock.lock();
  if (cache.bytes > kMaxCachedBytes) {
    cache.all.clear();
    cache.bytes = 0;
  }
  if (cache.all.emplace(key, footer).second) cache.bytes += footer->metadata->size();
  return footer;
}

}  // namespace minispark::sql
