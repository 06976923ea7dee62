#include "executor/sql/formats/parquet/footer.h"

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
#include "executor/sql/formats/parquet/page_stream.h"
#include "executor/sql/formats/scan_spec.h"
#include "executor/sql/formats/schema_json.h"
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

Type TypeOf(const SchemaField& field, const parquet::SchemaDescriptor& schema, int depth,
            std::vector<int>& leaves) {
  if (depth > ParquetFooter::kMaxDepth) ThrowUnsupported("types nested more than 100 deep");
  const arrow::DataType& type = *field.field->type();
  if (field.is_leaf()) {
    leaves.push_back(field.column_index);
    const Physical::type physical = schema.Column(field.column_index)->physical_type();
    // As in Spark, a column that is marked as always NULL has the type in which it is stored.
    if (physical == Physical::INT32 && type.id() == arrow::Type::NA) return TypeId::kInt;
    return physical == Physical::INT96 ? TypeId::kTimestamp : TypeFromArrow(type);
  }
  Schema children;
  for (const SchemaField& child : field.children) {
    children.push_back({child.field->name(), TypeOf(child, schema, depth + 1, leaves)});
  }
  if (type.id() == arrow::Type::STRUCT) return Type::Struct(std::move(children));
  if (type.id() != arrow::Type::MAP) return Type::Array(children.at(0).type);
  const Schema& pair = children.at(0).type.children();
  return Type::Map(pair.at(0).type, pair.at(1).type);
}

PlainForm FormOf(const parquet::ColumnDescriptor& column, const arrow::DataType& arrow_type,
                 const Type& type) {
  if (type.is_nested() || type.is(TypeId::kNull)) return {};
  const bool is_unsigned = arrow_type.id() == arrow::Type::UINT32 ||  //
                           arrow_type.id() == arrow::Type::UINT64;
  const Kind integer = is_unsigned ? Kind::kUnsigned : Kind::kSigned;
  switch (column.physical_type()) {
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
      return {type.layout() == Layout::kText ? Kind::kText : Kind::kOther};
    case Physical::FIXED_LEN_BYTE_ARRAY:
      if (!type.is(TypeId::kDecimal) || column.type_length() > sizeof(Int128)) return {};
      return {Kind::kBigEndian, column.type_length()};
    default:
      return {};
  }
}

void AddColumn(const SchemaField& field, ParquetFooter& footer) {
  const parquet::SchemaDescriptor& schema = *footer.metadata->schema();
  ParquetColumn& column = footer.columns.emplace_back();
  Type& type = footer.schema.emplace_back(Field{field.field->name()}).type;
  try {
    type = TypeOf(field, schema, 0, column.leaves);
  } catch (const SqlError&) {
    column.unsupported = field.field->type()->ToString();
    return;
  }
  if (!field.is_leaf()) return;
  const parquet::ColumnDescriptor& leaf = *schema.Column(field.column_index);
  column.form = FormOf(leaf, *field.field->type(), type);
  column.is_optional = leaf.max_definition_level() > 0;
}

Value BoundOf(std::string bytes, PlainForm form, const Type& type) {
  if (form.kind == Kind::kText) return Value::Bytes(std::move(bytes));
  if (bytes.size() != form.width || form.kind == Kind::kOther || form.kind == Kind::kInt96)
    return {};
  bytes.append(sizeof(Int128), '\0');
  Vector bound = Vector::Flat(type, 1);
  PlainDecoder(form, type.layout(), bytes).Read({0, 1}, bound.mutable_data<char>());
  return bound.ValueAt(0);
}

ValueBounds BoundsOf(const parquet::ColumnChunkMetaData& chunk, const ParquetColumn& column,
                     const Type& type) {
  ValueBounds bounds{.may_have_nulls = column.is_optional};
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

bool IsFlatEncoding(parquet::Encoding::type encoding) {
  using parquet::Encoding;
  return encoding == Encoding::PLAIN || encoding == Encoding::PLAIN_DICTIONARY ||
         encoding == Encoding::RLE_DICTIONARY || encoding == Encoding::RLE ||
         encoding == Encoding::BIT_PACKED;
}

ParquetChunk ChunkOf(const parquet::RowGroupMetaData& group, const ParquetColumn& column,
                     const Type& type) {
  ParquetChunk chunk;
  for (const int leaf : column.leaves) {
    const std::unique_ptr<parquet::ColumnChunkMetaData> stored = group.ColumnChunk(leaf);
    chunk.stored_bytes += std::max<int64_t>(0, stored->total_compressed_size());
    chunk.uncompressed_bytes += std::max<int64_t>(0, stored->total_uncompressed_size());
    if (type.is_nested() || type.is(TypeId::kNull)) continue;
    chunk.offset = stored->data_page_offset();
    if (stored->has_dictionary_page() && stored->dictionary_page_offset() > 0) {
      chunk.offset = std::min(chunk.offset, stored->dictionary_page_offset());
    }
    chunk.codec = stored->compression();
    const auto& encodings = stored->encodings();
    // Levels are BIT_PACKED only where a writer does not know RLE.
    const bool has_old_levels = std::ranges::count(encodings, parquet::Encoding::BIT_PACKED) > 0 &&
                                std::ranges::count(encodings, parquet::Encoding::RLE) == 0;
    chunk.is_flat = column.form.kind != Kind::kOther && !(column.is_optional && has_old_levels) &&
                    std::ranges::all_of(encodings, IsFlatEncoding);
    chunk.bounds = BoundsOf(*stored, column, type);
  }
  return chunk;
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
  // As in Spark, the schema that Arrow's writers store beside Parquet's does not count. Arrow's
  // reader has no setting to ignore it.
  if (const auto& notes = footer->metadata->key_value_metadata()) {
    std::ignore = std::const_pointer_cast<arrow::KeyValueMetadata>(notes)->Delete("ARROW:schema");
  }
  parquet::arrow::SchemaManifest manifest;
  PARQUET_THROW_NOT_OK(parquet::arrow::SchemaManifest::Make(
      footer->metadata->schema(), nullptr, parquet::ArrowReaderProperties(), &manifest));
  for (const SchemaField& field : manifest.schema_fields) AddColumn(field, *footer);
  footer->declared = footer->schema;
  if (const auto& notes = footer->metadata->key_value_metadata()) ReadSparkNotes(*notes, *footer);
  for (int leaf = 0; leaf < footer->metadata->num_columns(); ++leaf) {
    footer->is_int96.push_back(footer->metadata->schema()->Column(leaf)->physical_type() ==
                               Physical::INT96);
  }
  int64_t rows = 0;
  for (int i = 0; i < footer->metadata->num_row_groups(); ++i) {
    const std::unique_ptr<parquet::RowGroupMetaData> stored = footer->metadata->RowGroup(i);
    ParquetRowGroup& group = footer->groups.emplace_back(ParquetRowGroup{stored->num_rows(), rows});
    if (group.rows < 0 || __builtin_add_overflow(rows, group.rows, &rows)) {
      throw DamagedData("A row group has an impossible number of rows.");
    }
    for (size_t column = 0; column < footer->columns.size(); ++column) {
      group.chunks.push_back(
          ChunkOf(*stored, footer->columns[column], footer->schema[column].type));
    }
  }
  return footer;
} catch (const Error&) {
  throw;
} catch (const std::exception& error) {
  ThrowUnreadable(file.path, error.what(), "CANNOT_READ_FILE_FOOTER");
}

}  // namespace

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
