// Reads the formats whose records are text: CSV, JSON, XML and plain lines.
#pragma once

#include <functional>
#include <optional>

#include "common/columnar/builder.h"
#include "executor/sql/formats/scan_spec.h"
#include "executor/sql/formats/text_input.h"
#include "executor/sql/functions/utf8.h"

namespace minispark::sql {

using TakeBatch = std::function<void(const Batch&)>;

// The batches have a place for each stored column, and those that the scan uses are set.
void ReadRecords(const ScanSpec& spec, const FilePiece& piece, int batch_rows,
                 const TakeBatch& take);

// Cuts a file that is not compressed between records, about every `bytes`, and gives the pieces'
// ends. Some files can only be read whole.
std::vector<uint64_t> CutAtRecords(const ScanSpec& spec, const FileInfo& file, uint64_t bytes);

// A guess from the file's start. At least 1.
double AverageLineBytes(const FileInfo& file);

// What becomes of a record that does not fit the schema.
enum class ParseMode {
  // As kFailFast, but a short row of CSV is filled with NULLs.
  kDefault,
  kPermissive,
  kDropMalformed,
  kFailFast,
};
ParseMode ParseModeOf(const Options& options);
std::string CorruptColumnName(const Options& options);
// Throws if it has that name and is no string.
bool IsCorruptColumn(const Field& field, const Options& options);

// Collects the rows of one reader in batches, and deals with the malformed ones.
class RecordBatcher {
 public:
  RecordBatcher(const ScanSpec& spec, int batch_rows, const TakeBatch& take);

  ParseMode mode() const { return mode_; }
  // The places of the stored columns, but for that of corrupt records.
  const std::vector<int>& data_columns() const { return data_columns_; }
  // Null for a column that need not be parsed. Append one value to each of the others in each row.
  VectorBuilder* builder(int column) { return builders_[column] ? &*builders_[column] : nullptr; }

  // Tells a converter of the data columns that must be parsed.
  void AddColumnsTo(auto& converter, const ScanSpec& spec) {
    for (const int column : data_columns_) {
      if (builders_[column]) converter.AddColumn(spec.stored[column], *builders_[column]);
    }
  }

  // Call before `EndRow` for a bad record. Throws, unless the mode allows for such records.
  void Reject(const TextInput& input, std::string_view record, const std::string& cause);
  void EndRow(std::string_view record);
  void Flush();

 private:
  const TakeBatch& take_;
  const int batch_rows_;
  ParseMode mode_;
  std::optional<int> corrupt_column_;
  std::vector<int> data_columns_;
  std::vector<std::optional<VectorBuilder>> builders_;
  bool is_rejected_ = false;
  int rows_ = 0;
  std::vector<uint32_t> kept_rows_;
  int64_t bytes_ = 0;
};

[[noreturn]] void ThrowMalformed(const TextInput& input, std::string_view record,
                                 const std::string& cause);

}  // namespace minispark::sql
