// What the driver tells the tasks of a scan of files.
#pragma once

#include <array>
#include <functional>
#include <string>
#include <vector>

#include "common/storage/file_info.h"
#include "executor/sql/expr.h"
#include "executor/sql/formats/options.h"
#include "executor/sql/key_filter.h"

namespace minispark::sql {

enum class Format : uint8_t { kParquet, kCsv, kJson, kText, kOrc, kXml };
inline constexpr std::array kFormatNames = {"parquet", "csv", "json", "text", "orc", "xml"};
inline const char* NameOf(Format format) { return kFormatNames[static_cast<int>(format)]; }

struct ScanFile {
  FileInfo info;
  std::vector<Value> partition_values;
};

// Rows of Parquet, stripes of ORC, or the records that start within these bytes of a text.
struct FilePiece {
  uint64_t file = 0;
  uint64_t begin = 0;
  uint64_t end = 0;
};
using FileSplit = std::vector<FilePiece>;

// Where a row lies: its piece of the file, in bytes, and in Parquet its number there.
enum class PlaceColumn : uint8_t { kBlockStart, kBlockLength, kRowIndex };
inline constexpr int kPlaceColumns = 3;

// Columns are named by their places: first those of `stored`, then those of `partitioning`, and
// then the PlaceColumns.
struct ScanSpec {
  bool is_columnar() const { return format == Format::kParquet || format == Format::kOrc; }
  size_t first_place_column() const { return stored.size() + partitioning.size(); }
  // The stored columns that the output or a filter needs, ascending.
  std::vector<int> StoredColumnsUsed() const;

  Format format = Format::kParquet;
  Options options;
  bool schema_is_declared = false;
  Schema stored;
  // The columns that have one value for each file.
  Schema partitioning;
  std::vector<int> columns;
  Exprs filters;
  std::vector<KeyFilterSpec> key_filters;
  std::vector<ScanFile> files;
  // One for each task.
  std::vector<FileSplit> splits;
};

// Gives false if `read` fails since the file is damaged or gone, and `ignoreCorruptFiles` or
// `ignoreMissingFiles` allows for that.
bool ReadUnlessIgnored(const FileInfo& file, const Options& options,
                       const std::function<void()>& read);

// `cause` is a sentence.
[[noreturn]] void ThrowUnreadable(const std::string& path, const std::string& cause,
                                  const std::string& subcondition = "NO_HINT");
// For a column that is stored as a type that cannot be read as the wanted one.
[[noreturn]] void ThrowMismatch(const std::string& path, const std::string& stored_type,
                                const Field& wanted, const std::string& subcondition);

}  // namespace minispark::sql
