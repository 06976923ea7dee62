#include "executor/sql/formats/orc/reader.h"

#include <arrow/adapters/orc/adapter.h>
#include <arrow/array/array_base.h>
#include <arrow/util/key_value_metadata.h>

#include <algorithm>

#include "executor/sql/formats/arrow_conversion.h"
#include "executor/sql/formats/arrow_files.h"
#include "executor/sql/formats/conform.h"
#include "executor/sql/formats/julian.h"
#include "executor/sql/formats/parquet/footer.h"
#include "executor/sql/formats/schema_json.h"
#include "executor/sql/functions/text_conversion.h"

namespace minispark::sql {
namespace {

using arrow::adapters::orc::ORCFileReader;

// ORC's plain timestamp is a time on the wall clock, which Spark takes for one in its own zone.
Type TypeOf(const arrow::Field& field, int depth = 0) {
  if (depth > ParquetFooter::kMaxDepth) throw DamagedData("Its types nest more than 100 deep.");
  const arrow::DataType& type = *field.type();
  if (type.id() == arrow::Type::TIMESTAMP) return TypeId::kTimestamp;
  if (type.num_fields() == 0) {
    Type stored = TypeFromArrow(type);
    const std::string noted =
        field.HasMetadata() ? field.metadata()->Get(kOrcTypeAttribute).ValueOr("") : "";
    if (noted != "timestamp_ntz" && !noted.starts_with("interval ")) return stored;
    const Type declared = TypeFromJson('"' + noted + '"');
    return stored.is_integral() && declared.layout() == stored.layout() ? declared : stored;
  }
  Schema children;
  for (const auto& child : type.fields())
    children.push_back({child->name(), TypeOf(*child, depth + 1)});
  if (type.id() == arrow::Type::LIST) return Type::Array(children[0].type);
  if (type.id() == arrow::Type::STRUCT) return Type::Struct(std::move(children));
  if (type.id() != arrow::Type::MAP) throw DamagedData("ORC's unions are not supported.");
  const Schema& pair = children[0].type.children();
  return Type::Map(pair[0].type, pair[1].type);
}

struct OrcFile {
  explicit OrcFile(const FileInfo& info)
      : stored(info),
        reader(Checked(ORCFileReader::Open(std::make_shared<ArrowInput>(stored),
                                           arrow::default_memory_pool()))) {
    const std::shared_ptr<arrow::Schema> fields = Checked(reader->ReadSchema());
    for (const auto& field : fields->fields()) schema.push_back({field->name(), TypeOf(*field)});
  }

  std::optional<int> Find(const Schema& wanted, int column) const {
    const auto is_unnamed = [](const Field& field) { return field.name.starts_with("_col"); };
    if (!std::ranges::all_of(schema, is_unnamed)) return FindField(schema, wanted[column].name);
    return column < std::ssize(schema) ? std::optional(column) : std::nullopt;
  }

  StoredFile stored;
  std::unique_ptr<ORCFileReader> reader;
  Schema schema;
};

Vector Decoded(const arrow::ArrayData& array, const Type& type, const TimeZone& zone) {
  return ConvertLeaves(VectorFromArrow(array), type, [&](const Vector& leaf, const Type& wanted) {
    if (leaf.type().is(TypeId::kTimestampNtz)) {
      return ConvertEach<int64_t>(leaf, wanted, [&](int64_t local) { return zone.ToUtc(local); });
    }
    if (wanted.is(TypeId::kDate)) return ConvertEach<int32_t>(leaf, wanted, FromJulianDays);
    return Conform(leaf, wanted);
  });
}

void ScanStripes(const ScanSpec& spec, const FilePiece& piece, ScanPipeline& pipeline) {
  const FileInfo& info = spec.files[piece.file].info;
  const OrcFile file(info);
  const TimeZone zone = TimeZone::Named(spec.options.Get("timeZone", "UTC"));
  std::vector<std::optional<int>> sources(spec.stored.size());
  std::vector<std::string> names;
  for (const int column : spec.StoredColumnsUsed()) {
    sources[column] = file.Find(spec.stored, column);
    if (!sources[column]) continue;
    const Field& source = file.schema[*sources[column]];
    if (!CanConform(source.type, spec.stored[column].type)) {
      ThrowMismatch(info.path, source.type.ToString(), spec.stored[column],
                    "COLUMN_DATA_TYPE_MISMATCH");
    }
    names.push_back(source.name);
  }
  std::shared_ptr<arrow::RecordBatch> batch;
  const ReadColumn read = [&](int column, const RowSet& rows) {
    const Type& wanted = spec.stored[column].type;
    if (!sources[column]) return Vector::Nulls(wanted, rows.count);
    const Field& source = file.schema[*sources[column]];
    const std::shared_ptr<arrow::Array> array = batch->GetColumnByName(source.name);
    if (array == nullptr) throw DamagedData("Two of its columns are named `" + source.name + "`.");
    return Conform(TakeRows(Decoded(*array->data(), source.type, zone), rows), wanted);
  };
  for (auto stripe = static_cast<int64_t>(piece.begin); stripe < piece.end; ++stripe) {
    if (names.empty()) {
      pipeline.Run(file.reader->GetStripeInformation(stripe).num_rows, 1, read);
      continue;
    }
    const auto batches =
        Checked(file.reader->GetStripeReader(stripe, BatchRows(pipeline.task()), names));
    while ((batch = Checked(batches->Next())) != nullptr) pipeline.Run(batch->num_rows(), 1, read);
  }
  pipeline.task().metrics.input_bytes += file.stored.bytes_read();
}

}  // namespace

OrcFooter OrcFooter::Read(const FileInfo& file) try {
  const OrcFile opened(file);
  OrcFooter footer{opened.schema};
  for (int64_t i = 0; i < opened.reader->NumberOfStripes(); ++i) {
    const arrow::adapters::orc::StripeInformation stripe = opened.reader->GetStripeInformation(i);
    footer.stripes.push_back({stripe.num_rows, stripe.length});
  }
  return footer;
} catch (const DamagedData& error) {
  ThrowUnreadable(file.path, error.what(), "CANNOT_READ_FILE_FOOTER");
}

void ScanOrc(const ScanSpec& spec, const FilePiece& piece, ScanPipeline& pipeline) try {
  ScanStripes(spec, piece, pipeline);
} catch (const DamagedData& error) {
  ThrowUnreadable(spec.files[piece.file].info.path, error.what());
}

}  // namespace minispark::sql
