// What the driver tells the tasks of a scan of files.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "common/storage/file_info.h"
#include "executor/sql/expr.h"
#include "executor/sql/formats/options.h"
#include "executor/sql/key_filter.h"

namespace minispark::sql {

enum class Format : uint8_t { kParquet, kCsv, kJson, kText };
inline constexpr std::array kFormatNames = {"parquet", "csv", "json", "text"};
inline const char* NameOf(Format format) { return kFormatNames[static_cast<int>(format)]; }

struct ScanFile {
  FileInfo info;
  std::vector<Value> partition_values;
};

// Row groups of a Parquet file, or the records that start within these bytes of another.
struct FilePiece {
  uint64_t file = 0;
  uint64_t begin = 0;
  uint64_t end = 0;
};
using FileSplit = std::vector<FilePiece>;

// Columns are named by their places: first those of `stored`, then those of `partitioning`.
struct ScanSpec {
  // The stored columns that the output or a filter needs, ascending.
  std::vector<int> StoredColumnsUsed() const;

  Format format = Format::kParquet;
  Options options;
  bool schema_is_declared = false;
  Schema stored;
  Schema partitioning;
  std::vector<int> columns;
  Exprs filters;
  std::vector<KeyFilterSpec> key_filters;
  std::vector<ScanFile> files;
  // One for each task.
  std::vector<FileSplit> splits;
};

// `cause` is a sentence.
[[noreturn]] void ThrowUnreadable(const std::string& path, const std::string& cause,
                                  const std::string& subcondition = "NO_HINT");

}  // namespace minispark::sql
