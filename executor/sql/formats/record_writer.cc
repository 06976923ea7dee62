#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>

#include "common/columnar/sql_error.h"
#include "common/status.h"
#include "common/storage/compression.h"
#include "executor/sql/formats/csv/tokenizer.h"
#include "executor/sql/formats/format_writer.h"
#include "executor/sql/formats/json/document.h"
#include "executor/sql/formats/text_input.h"
#include "executor/sql/formats/value_format.h"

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

ValueFormat FormatForWriting(Options options) {
  const std::string time = "yyyy-MM-dd'T'HH:mm:ss.SSS";
  options.Set("timestampFormat", options.Get("timestampFormat", time + "XXX"));
  options.Set("timestampNTZFormat", options.Get("timestampNTZFormat", time));
  return ValueFormat(options);
}

// By itself, it writes a column of strings as they are.
class LineWriter : public FormatWriter {
 public:
  LineWriter(std::unique_ptr<OutputFile> file, const Options& options)
      : file_(Compressing(CompressionOf(options), std::move(file))),
        line_end_(options.Get("lineSep", "\n")) {}

  void Write(const Batch& batch) final {
    for (int row = 0; row < batch.rows; ++row) {
      PrintRow(batch, row);
      EndLine();
    }
  }
  void Close() final {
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
      : LineWriter(std::move(file), options),
        format_(FormatForWriting(options)),
        dialect_(CsvDialect::Of(options)),
        null_value_(options.Get("nullValue")),
        empty_value_(
            options.Get("emptyValue", std::string(dialect_.quote != 0 ? 2 : 0, dialect_.quote))),
        quotes_all_(options.Flag("quoteAll")),
        quotes_quotes_(options.Flag("escapeQuotes", true)) {
    dialect_.trims_start = options.Flag("ignoreLeadingWhiteSpace", true);
    dialect_.trims_end = options.Flag("ignoreTrailingWhiteSpace", true);
    if (!options.Flag("header")) return;
    for (const Field& field : schema) {
      if (&field != schema.data()) out() += dialect_.separator;
      PrintCell(field.name);
    }
    EndLine();
  }

 private:
  void PrintRow(const Batch& batch, int row) override {
    const size_t start = out().size();
    for (const Vector& column : batch.columns) {
      if (&column != batch.columns.data()) out() += dialect_.separator;
      if (column.IsNull(row)) {
        quotes_all_ ? PrintQuoted(null_value_) : void(out() += null_value_);
        continue;
      }
      cell_.clear();
      format_.Print(column, row, cell_);
      PrintCell(cell_);
    }
    // Readers skip a blank line.
    if (out().size() == start) PrintQuoted("");
  }

  bool NeedsQuotes(std::string_view text) const {
    if (quotes_all_ || text[0] == dialect_.quote || text[0] == dialect_.comment) return true;
    for (const char c : text) {
      if (c == '\n' || c == '\r' || c == dialect_.line_end) return true;
      if (c == dialect_.quote && quotes_quotes_) return true;
    }
    return text.find(dialect_.separator) != text.npos;
  }

  void PrintCell(std::string_view text) {
    const auto is_blank = [](char c) { return static_cast<uint8_t>(c) <= ' '; };
    while (dialect_.trims_start && !text.empty() && is_blank(text.front())) text.remove_prefix(1);
    while (dialect_.trims_end && !text.empty() && is_blank(text.back())) text.remove_suffix(1);
    if (!text.empty() && NeedsQuotes(text)) return PrintQuoted(text);
    out() += text.empty() ? empty_value_ : text;
  }

  void PrintQuoted(std::string_view text) {
    std::string& line = out();
    if (dialect_.quote == 0) {
      line += text;
      return;
    }
    const char escape = dialect_.escape != 0 ? dialect_.escape : dialect_.quote;
    line += dialect_.quote;
    for (const char c : text) {
      if (c == dialect_.quote || c == escape) line += escape;
      line += c;
    }
    line += dialect_.quote;
  }

  const ValueFormat format_;
  CsvDialect dialect_;
  const std::string null_value_;
  const std::string empty_value_;
  const bool quotes_all_;
  const bool quotes_quotes_;
  std::string cell_;
};

class JsonWriter : public LineWriter {
 public:
  JsonWriter(std::unique_ptr<OutputFile> file, Schema schema, const Options& options)
      : LineWriter(std::move(file), options),
        schema_(std::move(schema)),
        format_(FormatForWriting(options)),
        omits_nulls_(options.Flag("ignoreNullFields", true)) {}

 private:
  void PrintRow(const Batch& batch, int row) override {
    PrintObject(schema_, batch.columns.data(), row);
  }

  void PrintComma() {
    if (out().back() != '{' && out().back() != '[') out() += ',';
  }
  void PrintKey(std::string_view key) {
    PrintComma();
    PrintJsonString(key, out());
    out() += ':';
  }

  void PrintObject(const Schema& fields, const Vector* columns, int row) {
    out() += '{';
    for (size_t i = 0; i < fields.size(); ++i) {
      if (omits_nulls_ && columns[i].IsNull(row)) continue;
      PrintKey(fields[i].name);
      PrintValue(columns[i], fields[i].type, row);
    }
    out() += '}';
  }

  void PrintItems(const Vector& values, const Type& type, Range range) {
    const bool is_map = type.is(TypeId::kMap);
    if (is_map && type.children()[0].type.is_nested()) ThrowUnsupported("nested map keys in JSON");
    out() += is_map ? '{' : '[';
    for (uint32_t item = range.offset; item < range.offset + range.size; ++item) {
      is_map ? PrintKey(TextOf(values.child(0), item)) : PrintComma();
      PrintValue(values.child(is_map ? 1 : 0), type.children().back().type, item);
    }
    out() += is_map ? '}' : ']';
  }

  const std::string& TextOf(const Vector& values, int row) {
    text_.clear();
    format_.Print(values, row, text_);
    if (values.type().is(TypeId::kBinary)) text_ = absl::Base64Escape(text_);
    return text_;
  }

  void PrintValue(const Vector& values, const Type& type, int row) {
    if (values.IsNull(row)) {
      out() += "null";
    } else if (type.is(TypeId::kStruct)) {
      PrintObject(type.children(), type.children().empty() ? nullptr : &values.child(0),
                  values.EntryOf(row));
    } else if (type.is_nested()) {
      PrintItems(values, type, values.At<Range>(row));
    } else {
      const std::string& text = TextOf(values, row);
      // NaN and the infinities are quoted.
      const bool is_bare =
          type.is(TypeId::kBoolean) || (type.is_numeric() && absl::ascii_isdigit(text.back()));
      is_bare ? void(out() += text) : PrintJsonString(text, out());
    }
  }

  const Schema schema_;
  const ValueFormat format_;
  const bool omits_nulls_;
  std::string text_;
};

}  // namespace

std::string RecordExtension(Format format, const Options& options) {
  if (IsTranscoded(options)) ThrowUnsupported("writing in another encoding than UTF-8");
  return std::string(".") + (format == Format::kText ? "txt" : NameOf(format)) +
         std::string(ExtensionOf(CompressionOf(options)));
}

std::unique_ptr<FormatWriter> MakeRecordWriter(Format format, std::unique_ptr<OutputFile> file,
                                               const Schema& schema, const Options& options) {
  if (format == Format::kCsv) return std::make_unique<CsvWriter>(std::move(file), schema, options);
  if (format == Format::kJson)
    return std::make_unique<JsonWriter>(std::move(file), schema, options);
  return std::make_unique<LineWriter>(std::move(file), options);
}

}  // namespace minispark::sql
