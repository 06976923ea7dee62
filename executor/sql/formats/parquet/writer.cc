#include <absl/strings/ascii.h>
#include <arrow/chunked_array.h>
#include <arrow/record_batch.h>
#include <arrow/util/byte_size.h>
#include <arrow/util/key_value_metadata.h>
#include <parquet/arrow/schema.h>
#include <parquet/arrow/writer.h>

#include "common/columnar/sql_error.h"
#include "executor/sql/formats/arrow_conversion.h"
#include "executor/sql/formats/arrow_files.h"
#include "executor/sql/formats/conform.h"
#include "executor/sql/formats/format_writer.h"
#include "executor/sql/formats/parquet/dictionary_choice.h"
#include "executor/sql/formats/parquet/rebase.h"
#include "executor/sql/formats/schema_json.h"
#include "executor/sql/functions/calendar.h"
#include "executor/sql/functions/coercion.h"

namespace minispark::sql {
namespace {

// Row groups are what tasks share and statistics skip, so they are smaller than Spark's.
constexpr int64_t kMostRowsInGroup = 256 << 10;
// What an array takes beside its buffers.
constexpr int64_t kArrayBytes = 256;

struct Codec {
  const char* name;
  const char* extension;
  arrow::Compression::type type;
};

const Codec& CodecOf(const Options& options) {
  using arrow::Compression;
  static constexpr Codec kCodecs[] = {
      {"snappy", ".snappy", Compression::SNAPPY}, {"none", "", Compression::UNCOMPRESSED},
      {"gzip", ".gz", Compression::GZIP},         {"uncompressed", "", Compression::UNCOMPRESSED},
      {"zstd", ".zstd", Compression::ZSTD},       {"lz4", ".lz4hadoop", Compression::LZ4_HADOOP},
      {"brotli", ".br", Compression::BROTLI},     {"lz4_raw", ".lz4raw", Compression::LZ4}};
  const std::string name = absl::AsciiStrToLower(
      options.Get("compression", options.Get("parquet.compression", kCodecs[0].name)));
  for (const Codec& codec : kCodecs) {
    if (name == codec.name) return codec;
  }
  throw SqlError("CODEC_NOT_AVAILABLE.WITH_AVAILABLE_CODECS_SUGGESTION",
                 "Parquet cannot be compressed with '" + name +
                     "'. Use snappy, zstd, gzip, lz4, lz4_raw, brotli or none.");
}

Type StoredLeaf(const Type& type) {
  if (type.is(TypeId::kYearMonthInterval)) return TypeId::kInt;
  if (type.is(TypeId::kDayTimeInterval)) return TypeId::kLong;
  return type;
}

// How dates and timestamps are stored.
class TimeEncoding {
 public:
  explicit TimeEncoding(const Options& options)
      : unit_(absl::AsciiStrToUpper(options.Get("outputTimestampType", kMicros))),
        date_mode_(absl::AsciiStrToUpper(options.Get("datetimeRebaseModeInWrite", kCorrected))),
        timestamp_mode_(unit_ == kInt96 ? absl::AsciiStrToUpper(
                                              options.Get("int96RebaseModeInWrite", kCorrected))
                                        : date_mode_),
        zone_(TimeZone::Named(options.Get("timeZone", "UTC"))) {}

  std::shared_ptr<parquet::ArrowWriterProperties> PropertiesFor(const Schema& schema) const {
    // Arrow's writer has one unit for both kinds.
    if (unit_ != kMicros && Contains(Type::Struct(schema), TypeId::kTimestampNtz))
      ThrowUnsupported("writing a TIMESTAMP_NTZ while outputTimestampType is " + unit_);
    parquet::ArrowWriterProperties::Builder properties;
    if (unit_ == kInt96) properties.enable_deprecated_int96_timestamps();
    if (unit_ == kMillis) properties.coerce_timestamps(arrow::TimeUnit::MILLI);
    return properties.build();
  }

  void AddNotes(arrow::KeyValueMetadata& notes) const {
    const bool has_legacy_int96 = unit_ == kInt96 && timestamp_mode_ == kLegacy;
    if (date_mode_ == kLegacy) notes.Append("org.apache.spark.legacyDateTime", "");
    if (has_legacy_int96) notes.Append("org.apache.spark.legacyINT96", "");
    if (date_mode_ == kLegacy || has_legacy_int96)
      notes.Append("org.apache.spark.timeZone", zone_.name());
  }

  Batch Encode(Batch batch) const {
    if (unit_ != kMillis && date_mode_ == kCorrected && timestamp_mode_ == kCorrected) return batch;
    for (Vector& column : batch.columns) {
      column = ConvertLeaves(column, column.type(), [&](const Vector& leaf, const Type& type) {
        const bool is_timestamp = type.is(TypeId::kTimestamp);
        Vector stored = RebaseForWriting(leaf, is_timestamp ? timestamp_mode_ : date_mode_, zone_);
        if (!is_timestamp || unit_ != kMillis) return stored;
        return ConvertEach<int64_t>(stored, type,
                                    [](int64_t micros) { return micros - FloorMod(micros, 1000); });
      });
    }
    return batch;
  }

 private:
  static constexpr char kMicros[] = "TIMESTAMP_MICROS";
  static constexpr char kMillis[] = "TIMESTAMP_MILLIS";
  static constexpr char kInt96[] = "INT96";
  static constexpr char kCorrected[] = "CORRECTED";
  static constexpr char kLegacy[] = "LEGACY";

  const std::string unit_;
  const std::string date_mode_;
  const std::string timestamp_mode_;
  const TimeZone zone_;
};

parquet::WriterProperties::Builder PropertiesOf(const Options& options) {
  parquet::WriterProperties::Builder properties;
  properties.compression(CodecOf(options).type)->enable_page_checksum();
  if (!options.Flag("writeLegacyFormat")) properties.enable_store_decimal_as_integer();
  if (!options.Flag("parquet.enable.dictionary", true)) properties.disable_dictionary();
  if (options.Get("parquet.writer.version").ends_with('2')) {
    properties.data_page_version(parquet::ParquetDataPageVersion::V2);
  }
  if (const int64_t bytes = options.Number("parquet.page.size", 0); bytes > 0) {
    properties.data_pagesize(bytes);
  }
  return properties;
}

// It holds a row group back and then encodes one column after another. Encoding them side by side
// would take a hash table of some megabytes for each.
class ParquetWriter : public FormatWriter {
 public:
  ParquetWriter(std::unique_ptr<OutputFile> file, const Schema& schema, const Options& options,
                int64_t group_bytes)
      : output_(std::make_shared<ArrowOutput>(std::move(file))),
        schema_(SchemaToArrow(ConvertLeaves(Type::Struct(schema), StoredLeaf).children())),
        group_bytes_(std::min(group_bytes, options.Number("parquet.block.size", group_bytes))),
        times_(options),
        properties_(PropertiesOf(options)),
        arrow_properties_(times_.PropertiesFor(schema)),
        // Spark's readers tell the calendar by the version.
        notes_(arrow::key_value_metadata({kSparkVersionKey, kSparkSchemaKey},
                                         {"4.1.2", TypeToJson(Type::Struct(schema))})),
        columns_(schema.size()) {
    times_.AddNotes(*notes_);
  }

  void Write(const Batch& batch) override {
    if (rows_ > 0 && (bytes_ >= group_bytes_ || rows_ + batch.rows > kMostRowsInGroup))
      WriteGroup();
    const std::shared_ptr<arrow::RecordBatch> arrays = BatchToArrow(times_.Encode(batch), schema_);
    for (int i = 0; i < arrays->num_columns(); ++i) columns_[i].push_back(arrays->column(i));
    bytes_ += arrow::util::TotalBufferSize(*arrays) + kArrayBytes * arrays->num_columns();
    rows_ += batch.rows;
  }

  void Close() override {
    if (rows_ > 0) WriteGroup();
    if (writer_ == nullptr) Open();
    CheckWritten(writer_->Close());
    CheckWritten(output_->Close());
  }

 private:
  // The first row group decides for the file.
  void ChooseDictionaries() {
    std::shared_ptr<parquet::SchemaDescriptor> stored;
    CheckWritten(parquet::arrow::ToParquetSchema(schema_.get(), *properties_.build(),
                                                 *arrow_properties_, &stored));
    int leaf = 0;
    for (const arrow::ArrayVector& chunks : columns_) {
      for (const bool is_worth_it : LeavesWorthADictionary(chunks)) {
        if (!is_worth_it) properties_.disable_dictionary(stored->Column(leaf)->path());
        ++leaf;
      }
    }
  }

  void Open() {
    if (rows_ > 0) ChooseDictionaries();
    auto opened = parquet::arrow::FileWriter::Open(*schema_, arrow::default_memory_pool(), output_,
                                                   properties_.build(), arrow_properties_);
    CheckWritten(opened.status());
    writer_ = *std::move(opened);
    CheckWritten(writer_->AddKeyValueMetadata(notes_));
  }

  void WriteGroup() {
    if (writer_ == nullptr) Open();
    CheckWritten(writer_->NewRowGroup());
    for (arrow::ArrayVector& chunks : columns_) {
      CheckWritten(writer_->WriteColumnChunk(
          std::make_shared<arrow::ChunkedArray>(std::exchange(chunks, {}))));
    }
    bytes_ = rows_ = 0;
  }

  const std::shared_ptr<ArrowOutput> output_;
  const std::shared_ptr<arrow::Schema> schema_;
  const int64_t group_bytes_;
  const TimeEncoding times_;
  parquet::WriterProperties::Builder properties_;
  const std::shared_ptr<parquet::ArrowWriterProperties> arrow_properties_;
  const std::shared_ptr<arrow::KeyValueMetadata> notes_;
  std::unique_ptr<parquet::arrow::FileWriter> writer_;
  // The row group that is held back.
  std::vector<arrow::ArrayVector> columns_;
  int64_t bytes_ = 0;
  int64_t rows_ = 0;
};

}  // namespace

std::string ParquetExtension(const Options& options) {
  return std::string(CodecOf(options).extension) + ".parquet";
}

std::unique_ptr<FormatWriter> MakeParquetWriter(std::unique_ptr<OutputFile> file,
                                                const Schema& schema, const Options& options,
                                                int64_t group_bytes) {
  return std::make_unique<ParquetWriter>(std::move(file), schema, options, group_bytes);
}

}  // namespace minispark::sql
