#include <absl/strings/ascii.h>
#include <arrow/io/interfaces.h>
#include <parquet/arrow/writer.h>

#include "common/columnar/sql_error.h"
#include "common/status.h"
#include "common/storage/file_system.h"
#include "executor/sql/formats/arrow_conversion.h"
#include "executor/sql/formats/format_writer.h"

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

void Check(const arrow::Status& status) {
  if (!status.ok()) throw Error("Cannot write Parquet: " + status.message());
}

// Intervals are stored as their numbers. Everything but a map's key is optional.
Type StoredType(const Type& type) {
  if (type.is(TypeId::kYearMonthInterval)) return TypeId::kInt;
  if (type.is(TypeId::kDayTimeInterval)) return TypeId::kLong;
  if (!type.is_nested()) return type;
  Schema children;
  for (const Field& child : type.children())
    children.push_back({child.name, StoredType(child.type)});
  if (type.is(TypeId::kStruct)) return Type::Struct(std::move(children));
  return type.is(TypeId::kMap) ? Type::Map(children[0].type, children[1].type)
                               : Type::Array(children[0].type);
}

class ArrowOutput : public arrow::io::OutputStream {
 public:
  explicit ArrowOutput(std::unique_ptr<OutputFile> file) : file_(std::move(file)) {}

  using OutputStream::Write;
  arrow::Status Write(const void* data, int64_t size) override {
    position_ += size;
    return Convert(file_->Write({static_cast<const char*>(data), static_cast<size_t>(size)}));
  }
  arrow::Status Close() override {
    return std::exchange(is_closed_, true) ? arrow::Status() : Convert(file_->Close());
  }
  bool closed() const override { return is_closed_; }
  arrow::Result<int64_t> Tell() const override { return position_; }

 private:
  static arrow::Status Convert(const absl::Status& status) {
    return status.ok() ? arrow::Status() : arrow::Status::IOError(MessageOf(status));
  }

  const std::unique_ptr<OutputFile> file_;
  int64_t position_ = 0;
  bool is_closed_ = false;
};

class ParquetWriter : public FormatWriter {
 public:
  ParquetWriter(std::unique_ptr<OutputFile> file, const Schema& schema, const Options& options,
                int64_t group_bytes)
      : output_(std::make_shared<ArrowOutput>(std::move(file))),
        schema_(SchemaToArrow(StoredType(Type::Struct(schema)).children())),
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
    Check(opened.status());
    writer_ = *std::move(opened);
  }

  void Write(const Batch& batch) override {
    if (rows_ > 0 && (bytes_ >= group_bytes_ || rows_ + batch.rows > kMostRowsInGroup)) {
      Check(writer_->NewBufferedRowGroup());
      bytes_ = rows_ = 0;
    }
    Check(writer_->WriteRecordBatch(*BatchToArrow(batch, schema_)));
    bytes_ += batch.Bytes();
    rows_ += batch.rows;
  }

  void Close() override {
    Check(writer_->Close());
    Check(output_->Close());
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
