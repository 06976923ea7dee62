#include "executor/sql/formats/record_reader.h"

#include <absl/strings/ascii.h>

#include <algorithm>

#include "common/columnar/sql_error.h"
#include "common/status.h"
#include "common/storage/compression.h"
#include "executor/sql/formats/binary_files.h"
#include "executor/sql/formats/csv/cutter.h"
#include "executor/sql/formats/csv/reader.h"
#include "executor/sql/formats/json/reader.h"
#include "executor/sql/formats/xml/reader.h"

namespace minispark::sql {
namespace {

void ReadLines(const ScanSpec& spec, const FilePiece& piece, RecordBatcher& batcher) {
  TextInput input(spec.files[piece.file].info, spec.options, piece.begin, piece.end);
  const auto add = [&](std::string_view line) {
    if (!spec.stored.empty() && batcher.builder(0) != nullptr) batcher.builder(0)->AppendText(line);
    batcher.EndRow(line);
  };
  if (spec.options.Flag("wholetext")) {
    while (!input.is_last()) input.ReadMore();
    return add(input.text());
  }
  const std::string separator = spec.options.Get("lineSep");
  while (const std::optional<std::string_view> line = input.NextLine(separator)) add(*line);
}

std::vector<uint64_t> CutAtLineFeeds(const FileInfo& file, uint64_t bytes) {
  std::vector<uint64_t> ends;
  std::string block(4096, '\0');
  for (uint64_t at = bytes; at < file.size;) {
    const size_t size =
        InputOrThrow(InputOrThrow(OpenStored(file, at))->Read(block.data(), block.size()));
    const size_t feed = block.find('\n');
    if (feed < size && at + feed + 1 < file.size) ends.push_back(at + feed + 1);
    at += feed < size ? feed + bytes : block.size();
  }
  return ends;
}

}  // namespace

void ReadRecords(const ScanSpec& spec, const FilePiece& piece, int batch_rows,
                 const TakeBatch& take) {
  RecordBatcher batcher(spec, batch_rows, take);
  (spec.format == Format::kCsv    ? ReadCsv
   : spec.format == Format::kJson ? ReadJson
   : spec.format == Format::kXml  ? ReadXml
   : HoldsBinaryFiles(spec)       ? ReadBinaryFile
                                  : ReadLines)(spec, piece, batcher);
  batcher.Flush();
}

std::vector<uint64_t> CutAtRecords(const ScanSpec& spec, const FileInfo& file, uint64_t bytes) {
  std::vector<uint64_t> ends;
  if (!IsTranscoded(spec.options) && spec.options.Get("lineSep", "\n") == "\n") {
    if (spec.format == Format::kCsv) {
      ends = CutCsv(spec, file, bytes);
    } else if (spec.format == Format::kJson
                   ? IsJsonLines(spec.options, file)
                   : spec.format == Format::kText && !spec.options.Flag("wholetext")) {
      ends = CutAtLineFeeds(file, bytes);
    }
  }
  ends.push_back(file.size);
  return ends;
}

double AverageLineBytes(const FileInfo& file) {
  std::string start(64 << 10, '\0');
  start.resize(InputOrThrow(InputOrThrow(OpenContent(file))->Read(start.data(), start.size())));
  const auto lines = std::max<int64_t>(1, std::ranges::count(start, '\n'));
  return std::max(1.0, static_cast<double>(start.size()) / static_cast<double>(lines));
}

ParseMode ParseModeOf(const Options& options) {
  if (!options.Find("mode")) return ParseMode::kDefault;
  const std::string mode = absl::AsciiStrToUpper(options.Get("mode"));
  if (mode == "PERMISSIVE") return ParseMode::kPermissive;
  if (mode == "DROPMALFORMED") return ParseMode::kDropMalformed;
  if (mode == "FAILFAST") return ParseMode::kFailFast;
  options.ThrowInvalid("mode", "PERMISSIVE, DROPMALFORMED or FAILFAST");
}

std::string CorruptColumnName(const Options& options) {
  return options.Get("columnNameOfCorruptRecord", "_corrupt_record");
}

bool IsCorruptColumn(const Field& field, const Options& options) {
  if (field.name != CorruptColumnName(options)) return false;
  if (field.type.is(TypeId::kString)) return true;
  throw SqlError("INVALID_CORRUPT_RECORD_TYPE", "`" + field.name + "` must be a string.");
}

RecordBatcher::RecordBatcher(const ScanSpec& spec, int batch_rows, const TakeBatch& take)
    : take_(take),
      batch_rows_(batch_rows),
      mode_(ParseModeOf(spec.options)),
      builders_(spec.stored.size()) {
  for (const int column : spec.StoredColumnsUsed()) {
    builders_[column].emplace(spec.stored[column].type);
  }
  for (int column = 0; column < spec.stored.size(); ++column) {
    if (spec.format == Format::kText || !IsCorruptColumn(spec.stored[column], spec.options)) {
      data_columns_.push_back(column);
      continue;
    }
    if (builders_[column]) corrupt_column_ = column;
    if (mode_ == ParseMode::kDefault) mode_ = ParseMode::kPermissive;
  }
  // Whether a record counts as malformed must not depend on the columns that a query uses.
  if (mode_ != ParseMode::kDropMalformed && !corrupt_column_) return;
  for (const int column : data_columns_) builders_[column].emplace(spec.stored[column].type);
}

void RecordBatcher::Reject(const TextInput& input, std::string_view record,
                           const std::string& cause) {
  is_rejected_ = true;
  if (mode_ == ParseMode::kDefault || mode_ == ParseMode::kFailFast) {
    ThrowMalformed(input, record, cause);
  }
}

void ThrowMalformed(const TextInput& input, std::string_view record, const std::string& cause) {
  throw SqlError("MALFORMED_RECORD_IN_PARSING.WITHOUT_SUGGESTION",
                 "Cannot read " + input.PlaceOf(record.data()) + ". " + cause +
                     " To read on, set the option `mode` to PERMISSIVE or DROPMALFORMED.");
}

void RecordBatcher::EndRow(std::string_view record) {
  if (corrupt_column_) {
    VectorBuilder& corrupt = *builders_[*corrupt_column_];
    is_rejected_ ? corrupt.AppendText(record) : corrupt.AppendNull();
  }
  if (mode_ == ParseMode::kDropMalformed && !is_rejected_) kept_rows_.push_back(rows_);
  is_rejected_ = false;
  bytes_ += std::ssize(record) + std::ssize(builders_) * sizeof(Text);
  if (++rows_ == batch_rows_ || bytes_ >= kMaxBatchBytes) Flush();
}

void RecordBatcher::Flush() {
  const bool drops = mode_ == ParseMode::kDropMalformed;
  Batch batch{drops ? static_cast<int>(kept_rows_.size()) : rows_};
  for (std::optional<VectorBuilder>& builder : builders_) {
    Vector& column = batch.columns.emplace_back(builder ? builder->Finish() : Vector());
    if (builder && drops) column = column.Take(kept_rows_);
  }
  kept_rows_.clear();
  bytes_ = rows_ = 0;
  if (batch.rows > 0) take_(batch);
}

}  // namespace minispark::sql
