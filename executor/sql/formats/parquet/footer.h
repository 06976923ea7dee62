// What a Parquet file says about itself.
#pragma once

#include <memory>
#include <optional>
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

// One top-level column in one row group.
struct ParquetChunk {
  int64_t stored_bytes = 0;
  int64_t uncompressed_bytes = 0;

  // The rest is set only for a column that is not nested.
  int64_t offset = 0;
  // An arrow::Compression::type.
  int codec = 0;
  // Whether it has only encodings that `ReadFlatColumn` knows.
  bool is_flat = false;
  ValueBounds bounds;
};

struct ParquetRowGroup {
  int64_t rows = 0;
  int64_t rows_before = 0;
  std::vector<ParquetChunk> chunks;
};

struct ParquetColumn {
  PlainForm form;
  bool is_optional = false;
  // Parquet's own columns, of which a nested one has several.
  std::vector<int> leaves;
  // If its type has no counterpart: what it is. Its type in the schema is then void.
  std::string unsupported;
};

// Keys of a footer's notes.
inline constexpr char kSparkVersionKey[] = "org.apache.spark.version";
inline constexpr char kSparkSchemaKey[] = "org.apache.spark.sql.parquet.row.metadata";

struct ParquetFooter {
  static constexpr int kMaxDepth = 100;

  // Footers are kept for the life of the process, up to a total size. Thread-safe. Throws SqlError.
  static std::shared_ptr<const ParquetFooter> Of(const FileInfo& file);

  // As it is stored.
  Schema schema;
  // The same with what only Spark's own copy of it tells: intervals, variants and metadata.
  Schema declared;
  // For each of Parquet's own columns.
  std::vector<bool> is_int96;
  // Whether they are by the Julian calendar. Unknown unless the file names a version of Spark.
  std::optional<bool> has_legacy_datetimes;
  std::optional<bool> has_legacy_int96;
  // The writer's, if it is known.
  std::string time_zone;
  std::vector<ParquetColumn> columns;
  std::vector<ParquetRowGroup> groups;
  std::shared_ptr<parquet::FileMetaData> metadata;
};

}  // namespace minispark::sql
