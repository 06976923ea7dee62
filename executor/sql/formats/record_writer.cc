#include <absl/strings/ascii.h>
#include <iconv.h>

#include <algorithm>

#include "common/columnar/sql_error.h"
#include "common/status.h"
#include "common/storage/compression.h"
#include "executor/sql/formats/csv/printer.h"
#include "executor/sql/formats/format_writer.h"
#include "executor/sql/formats/json/printer.h"
#include "executor/sql/formats/record_reader.h"
#include "executor/sql/formats/xml/document.h"
#include "executor/sql/formats/xml/printer.h"

namespace minispark::sql {
namespace {

Compression CompressionOf(const Options& options) {
  const std::string name =
      absl::AsciiStrToLower(options.Get("compression", options.Get("codec", "none")));
  if (name == "none" || name == "uncompressed") return Compression::kNone;
  if (name == "gzip") return Compression::kGzip;
  if (name == "zstd") return Compression::kZstd;
  throw SqlError("CODEC_NOT_AVAILABLE.WITH_AVAILABLE_CODECS_SUGGESTION",
                 "Text cannot be compressed with '" + name + "'. Use none, gzip or zstd.");
}

// Takes whole characters of UTF-8.
class EncodedOutput : public OutputFile {
 public:
  EncodedOutput(std::unique_ptr<OutputFile> file, std::string encoding)
      : file_(std::move(file)),
        encoding_(std::move(encoding)),
        converter_(iconv_open(encoding_.c_str(), "UTF-8")) {
    if (reinterpret_cast<intptr_t>(converter_) == -1) ThrowUnsupported("the encoding " + encoding_);
  }
  ~EncodedOutput() override { iconv_close(converter_); }

  absl::Status Write(std::string_view text) override {
    char* in = const_cast<char*>(text.data());
    for (size_t left = text.size(); left > 0;) {
      char* out = buffer_.data();
      size_t room = buffer_.size();
      if (iconv(converter_, &in, &left, &out, &room) == static_cast<size_t>(-1) && errno != E2BIG) {
        throw SqlError("MALFORMED_CHARACTER_CODING", "The text from " + Excerpt({in, left}) +
                                                         " on cannot be written in " + encoding_ +
                                                         ". Choose another `encoding`.");
      }
      MS_RETURN_IF_ERROR(file_->Write({buffer_.data(), out}));
    }
    return absl::OkStatus();
  }
  absl::Status Close() override { return file_->Close(); }

 private:
  const std::unique_ptr<OutputFile> file_;
  const std::string encoding_;
  iconv_t converter_;
  std::string buffer_ = std::string(256 << 10, '\0');
};

std::unique_ptr<OutputFile> TextOutput(std::unique_ptr<OutputFile> file, const Options& options) {
  file = Compressing(CompressionOf(options), std::move(file));
  if (!IsTranscoded(options)) return file;
  return std::make_unique<EncodedOutput>(std::move(file), EncodingOf(options));
}

// By itself, it writes a column of strings as they are.
class LineWriter : public FormatWriter {
 public:
  LineWriter(std::unique_ptr<OutputFile> file, const Options& options)
      : file_(TextOutput(std::move(file), options)), line_end_(options.Get("lineSep", "\n")) {}

  void Write(const Batch& batch) final {
    for (int row = 0; row < batch.rows; ++row) {
      PrintRow(batch, row);
      EndLine();
    }
  }
  void Close() override {
    ThrowIfError(file_->Write(out_));
    ThrowIfError(file_->Close());
  }

 protected:
  virtual void PrintRow(const Batch& batch, int row) {
    if (!batch.columns[0].IsNull(row)) out_ += batch.columns[0].At<Text>(row).view();
  }
  std::string& out() { return out_; }
  void EndLine() {
    constexpr size_t kWriteBytes = 128 << 10;
    out_ += line_end_;
    if (out_.size() < kWriteBytes) return;
    ThrowIfError(file_->Write(out_));
    out_.clear();
  }

 private:
  const std::unique_ptr<OutputFile> file_;
  const std::string line_end_;
  std::string out_;
};

class CsvWriter : public LineWriter {
 public:
  CsvWriter(std::unique_ptr<OutputFile> file, const Schema& schema, const Options& options)
      : LineWriter(std::move(file), options), printer_(options) {
    if (!options.Flag("header")) return;
    printer_.PrintHeader(schema, out());
    EndLine();
  }

 private:
  void PrintRow(const Batch& batch, int row) override {
    const size_t start = out().size();
    printer_.PrintRow(batch.columns, row, out());
    // Readers skip a blank line.
    if (out().size() == start) printer_.PrintQuoted("", out());
  }

  CsvPrinter printer_;
};

class JsonWriter : public LineWriter {
 public:
  JsonWriter(std::unique_ptr<OutputFile> file, Schema schema, const Options& options)
      : LineWriter(std::move(file), options), schema_(std::move(schema)), printer_(options) {}

 private:
  void PrintRow(const Batch& batch, int row) override {
    printer_.PrintObject(schema_, batch.columns.data(), row, out());
  }

  const Schema schema_;
  JsonPrinter printer_;
};

class XmlWriter : public LineWriter {
 public:
  XmlWriter(std::unique_ptr<OutputFile> file, Schema schema, const Options& options)
      : LineWriter(std::move(file), options),
        schema_(std::move(schema)),
        root_(options.Get("rootTag", "ROWS")),
        printer_(options) {
    const std::string declaration =
        options.Get("declaration", R"(version="1.0" encoding=")" +
                                       options.Get("encoding", "UTF-8") + R"(" standalone="yes")");
    if (!declaration.empty()) out() += "<?xml " + declaration + "?>\n";
    out() += "<" + root_ + ">";
    EndLine();
  }

  void Close() override {
    // The tag may have attributes.
    out() += "</" + root_.substr(0, root_.find(' ')) + ">";
    LineWriter::Close();
  }

 private:
  void PrintRow(const Batch& batch, int row) override {
    printer_.PrintRow(schema_, batch.columns.data(), row, /*depth=*/1, out());
  }

  const Schema schema_;
  const std::string root_;
  XmlPrinter printer_;
};

}  // namespace

std::string RecordExtension(Format format, const Options& options) {
  if (format == Format::kXml) RequiredRowTag(options);
  const std::string own = format == Format::kText ? "txt" : NameOf(format);
  const std::string extension = format == Format::kCsv ? options.Get("extension", own) : own;
  if (extension.empty() || !std::ranges::all_of(extension, absl::ascii_isalpha)) {
    options.ThrowInvalid("extension", "letters");
  }
  return "." + extension + std::string(ExtensionOf(CompressionOf(options)));
}

std::unique_ptr<FormatWriter> MakeRecordWriter(Format format, std::unique_ptr<OutputFile> file,
                                               const Schema& schema, const Options& options) {
  if (format == Format::kCsv) return std::make_unique<CsvWriter>(std::move(file), schema, options);
  if (format == Format::kJson)
    return std::make_unique<JsonWriter>(std::move(file), schema, options);
  if (format == Format::kXml) return std::make_unique<XmlWriter>(std::move(file), schema, options);
  return std::make_unique<LineWriter>(std::move(file), options);
}

}  // namespace minispark::sql
