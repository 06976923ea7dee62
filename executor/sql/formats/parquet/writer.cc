#include <absl/strings/ascii.h>
#include <arrow/util/key_value_metadata.h>
#include <parquet/arrow/writer.h>

#include "common/columnar/sql_error.h"
#include "executor/sql/formats/arrow_conversion.h"
#include "executor/sql/formats/arrow_files.h"
#include "executor/sql/formats/conform.h"
#include "executor/sql/formats/format_writer.h"
#include "executor/sql/formats/schema_json.h"

namespace minispark::sql {
namespace {

// Row groups are what tasks share and statistics skip, so they are smaller than Spark's.
constexpr int64_t kMostRowsInGroup = 256 << 10;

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

class ParquetWriter : public FormatWriter {
 public:
  ParquetWriter(std::unique_ptr<OutputFile> file, const Schema& schema, const Options& options,
                int64_t group_bytes)
      : output_(std::make_shared<ArrowOutput>(std::move(file))),
        schema_(SchemaToArrow(ConvertLeaves(Type::Struct(schema), StoredLeaf).children())),
        group_bytes_(std::min(group_bytes, options.Number("parquet.block.size", group_bytes))) {
    parquet::WriterProperties::Builder properties;
    properties.compression(CodecOf(options).type)
        ->enable_store_decimal_as_integer()
        ->enable_page_checksum();
    if (!options.Flag("parquet.enable.dictionary", true)) properties.disable_dictionary();
    if (options.Get("parquet.writer.version").ends_with('2')) {
      properties.data_page_version(parquet::ParquetDataPageVersion::V2);
    }
    if (const int64_t bytes = options.Number("parquet.page.size", 0); bytes > 0) {
      properties.data_pagesize(bytes);
    }
    auto opened = parquet::arrow::FileWriter::Open(*schema_, arrow::default_memory_pool(), output_,
                                                   properties.build());
    CheckWritten(opened.status());
    writer_ = *std::move(opened);
    // Spark's readers tell the calendar by the version.
    CheckWritten(writer_->AddKeyValueMetadata(arrow::key_value_metadata(
        {kSparkVersionKey, kSparkSchemaKey}, {"4.1.2", TypeToJson(Type::Struct(schema))})));
  }

  void Write(const Batch& batch) override {
    if (rows_ > 0 && (bytes_ >= group_bytes_ || rows_ + batch.rows > kMostRowsInGroup)) {
      CheckWritten(writer_->NewBufferedRowGroup());
      bytes_ = rows_ = 0;
    }
    CheckWritten(writer_->WriteRecordBatch(*BatchToArrow(batch, schema_)));
    bytes_ += batch.Bytes();
    rows_ += batch.rows;
  }

  void Close() override {
    CheckWritten(writer_->Close());
    CheckWritten(output_->Close());
  }

 private:
  const std::shared_ptr<ArrowOutput> output_;
  const std::shared_ptr<arrow::Schema> schema_;
  const int64_t group_bytes_;
  std::unique_ptr<parquet::arrow::FileWriter> writer_;
  // In the row group that is open.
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
