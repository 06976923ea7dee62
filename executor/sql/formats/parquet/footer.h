// What a Parquet file says about itself.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "common/columnar/value.h"
#include "common/storage/file_info.h"
#include "executor/sql/formats/parquet/plain_values.h"

namespace parquet {
class FileMetaData;
}

namespace minispark::sql {

// What is known of the values in some rows of a column.
struct ValueBounds {
  // NULL if unknown. They need not be among the values, and NaN does not count.
  Value least;
  Value most;
  bool may_have_nulls = true;
  bool may_have_values = true;
};

// A column, or a part of one. Those that are not nested are the leaves, which Parquet stores.
struct ParquetColumn {
  Type type;
  // One for each of the type's.
  std::vector<ParquetColumn> children;
  // Its leaves, which follow each other.
  int first_leaf = 0;
  int leaves = 0;
  // The definition level from which it is not NULL, and the number of lists that it lies in.
  int definition = 0;
  int repetition = 0;
  // Of a leaf.
  PlainForm form;
  // If it cannot be read: what it is. Its type is then void, and it has no leaves.
  std::string unsupported;
};

// One leaf in one row group.
struct ParquetChunk {
  int64_t offset = 0;
  int64_t stored_bytes = 0;
  int64_t uncompressed_bytes = 0;
  // With the NULLs and the empty lists.
  int64_t entries = 0;
  // An arrow::Compression::type.
  int codec = 0;
  ValueBounds bounds;
};

struct ParquetRowGroup {
  std::span<const ParquetChunk> ChunksOf(const ParquetColumn& column) const {
    return std::span(chunks).subspan(column.first_leaf, column.leaves);
  }

  int64_t rows = 0;
  int64_t rows_before = 0;
  std::vector<ParquetChunk> chunks;
};

// A scan may read a field of a struct as a column of its own, whose name is that of the struct,
// this and that of the field. It looks like a full stop, which names may contain.
inline constexpr char kFieldSeparator[] = "\u2024";

// Keys of a footer's notes.
inline constexpr char kSparkVersionKey[] = "org.apache.spark.version";
inline constexpr char kSparkSchemaKey[] = "org.apache.spark.sql.parquet.row.metadata";

struct ParquetFooter {
  static constexpr int kMaxDepth = 100;

  // Footers are kept for the life of the process, up to a total size. Thread-safe. Throws SqlError.
  static std::shared_ptr<const ParquetFooter> Of(const FileInfo& file);

  // A column or a field by its name in a scan. Null if the file lacks it.
  const ParquetColumn* Find(const std::string& name) const;

  // As it is stored.
  Schema schema;
  // The same with what only Spark's own copy of it tells: intervals, variants and metadata.
  Schema declared;
  // Whether its dates and times are by the Julian calendar. Unknown unless the file names a version
  // of Spark.
  std::optional<bool> has_legacy_datetimes;
  std::optional<bool> has_legacy_int96;
  // The writer's, if it is known.
  std::string time_zone;
  std::vector<ParquetColumn> columns;
  std::vector<ParquetRowGroup> groups;
  std::shared_ptr<parquet::FileMetaData> metadata;
};

}  // namespace minispark::sql
