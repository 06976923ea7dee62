#include <absl/strings/ascii.h>
#include <arrow/adapters/orc/adapter.h>
#include <arrow/util/key_value_metadata.h>

#include "common/columnar/builder.h"
#include "common/columnar/sql_error.h"
#include "executor/sql/formats/arrow_conversion.h"
#include "executor/sql/formats/arrow_files.h"
#include "executor/sql/formats/conform.h"
#include "executor/sql/formats/format_writer.h"
#include "executor/sql/formats/julian.h"
#include "executor/sql/formats/orc/reader.h"
#include "executor/sql/functions/coercion.h"

namespace minispark::sql {
namespace {

using arrow::adapters::orc::ORCFileWriter;

std::string CodecName(const Options& options) {
  const std::string name =
      absl::AsciiStrToLower(options.Get("compression", options.Get("orc.compress", "zstd")));
  return name == "uncompressed" ? "none" : name;
}

arrow::Compression::type CodecOf(const Options& options) {
  const std::string name = CodecName(options);
  if (name == "none") return arrow::Compression::UNCOMPRESSED;
  if (name == "zstd") return arrow::Compression::ZSTD;
  if (name == "snappy") return arrow::Compression::SNAPPY;
  if (name == "zlib") return arrow::Compression::GZIP;
  if (name == "lz4") return arrow::Compression::LZ4;
  throw SqlError(
      "CODEC_NOT_AVAILABLE.WITH_AVAILABLE_CODECS_SUGGESTION",
      "ORC cannot be compressed with '" + name + "'. Use zstd, snappy, zlib, lz4 or none.");
}

// As Spark stores it.
std::shared_ptr<arrow::Field> FieldOf(const Field& field) {
  const Type& type = field.type;
  if (type.is(TypeId::kTimestampNtz) || IsInterval(type)) {
    return arrow::field(field.name,
                        type.layout() == Layout::kInt32 ? arrow::int32() : arrow::int64(),
                        arrow::key_value_metadata({kOrcTypeAttribute}, {type.ToString()}));
  }
  arrow::FieldVector parts;
  for (const Field& child : type.children()) parts.push_back(FieldOf(child));
  switch (type.id()) {
    case TypeId::kTimestamp:
      return arrow::field(field.name, arrow::timestamp(arrow::TimeUnit::MICRO));
    case TypeId::kArray:
      return arrow::field(field.name, arrow::list(parts[0]));
    case TypeId::kMap:
      return arrow::field(
          field.name, std::make_shared<arrow::MapType>(parts[0]->WithNullable(false), parts[1]));
    case TypeId::kStruct:
      return arrow::field(field.name, arrow::struct_(parts));
    default:
      return arrow::field(field.name, TypeToArrow(type));
  }
}

class OrcWriter : public FormatWriter {
 public:
  OrcWriter(std::unique_ptr<OutputFile> file, const Schema& schema, const Options& options,
            int64_t stripe_bytes)
      : output_(std::move(file)),
        schema_(arrow::schema(FieldOf({"", Type::Struct(schema)})->type()->fields())),
        zone_(TimeZone::Named(options.Get("timeZone", "UTC"))) {
    arrow::adapters::orc::WriteOptions settings;
    settings.stripe_size = std::min(stripe_bytes, options.Number("orc.stripe.size", stripe_bytes));
    settings.compression = CodecOf(options);
    settings.dictionary_key_size_threshold = 0.8;
    auto opened = ORCFileWriter::Open(&output_, settings);
    CheckWritten(opened.status());
    writer_ = *std::move(opened);
    // The writer learns the schema from its first batch, and there may be no other.
    Batch none;
    for (const Field& field : schema) none.columns.push_back(VectorBuilder(field.type).Finish());
    CheckWritten(writer_->Write(*BatchToArrow(none, schema_)));
  }

  void Write(const Batch& batch) override {
    Batch stored = batch;
    for (Vector& column : stored.columns) {
      if (!Contains(column.type(), TypeId::kTimestamp) && !Contains(column.type(), TypeId::kDate))
        continue;
      column = ConvertLeaves(column, column.type(), [&](const Vector& leaf, const Type& type) {
        if (type.is(TypeId::kDate)) return ConvertEach<int32_t>(leaf, type, ToJulianDays);
        if (!type.is(TypeId::kTimestamp)) return leaf;
        return ConvertEach<int64_t>(leaf, type, [&](int64_t utc) { return WallClockOf(utc); });
      });
    }
    CheckWritten(writer_->Write(*BatchToArrow(stored, schema_)));
  }

  void Close() override {
    CheckWritten(writer_->Close());
    CheckWritten(output_.Close());
  }

 private:
  // Arrow's reader counts nanoseconds in 64 bits, and its writer stores negative fractions, which
  // Spark cannot read.
  int64_t WallClockOf(int64_t utc) const {
    if (utc < DaysOf(1678, 1, 1) * kMicrosPerDay || utc >= DaysOf(2262, 1, 1) * kMicrosPerDay) {
      ThrowUnsupported("a TIMESTAMP in ORC before 1678 or after 2261");
    }
    const int64_t local = zone_.ToLocal(utc);
    if (local % kMicrosPerSecond < 0) ThrowUnsupported("a fraction of a second in ORC before 1970");
    return local;
  }

  ArrowOutput output_;
  const std::shared_ptr<arrow::Schema> schema_;
  const TimeZone zone_;
  std::unique_ptr<ORCFileWriter> writer_;
};

}  // namespace

std::string OrcExtension(const Options& options) {
  const bool is_plain = CodecOf(options) == arrow::Compression::UNCOMPRESSED;
  return (is_plain ? "" : "." + CodecName(options)) + ".orc";
}

std::unique_ptr<FormatWriter> MakeOrcWriter(std::unique_ptr<OutputFile> file, const Schema& schema,
                                            const Options& options, int64_t stripe_bytes) {
  return std::make_unique<OrcWriter>(std::move(file), schema, options, stripe_bytes);
}

}  // namespace minispark::sql
