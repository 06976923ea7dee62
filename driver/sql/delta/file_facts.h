// What the log says about the rows of one file: its partition values and its statistics.
#pragma once

#include "driver/sql/delta/actions.h"
#include "executor/sql/formats/file_sink.h"
#include "executor/sql/formats/parquet/footer.h"
#include "executor/sql/formats/value_format.h"

namespace minispark::sql::delta {

// Not thread-safe.
class FactReader {
 public:
  // Of `options`, the time zone applies to timestamps that name none.
  explicit FactReader(const Options& options);

  // Columns go by their physical names.
  std::vector<Value> PartitionValuesOf(const DataFile& file, const Schema& columns) const;

  // The next two are about this file, which must outlive them.
  void Load(const DataFile& file);
  std::optional<int64_t> Rows() const;
  // Wide enough for what any writer may have cut off or rounded.
  ValueBounds BoundsOf(const Field& column) const;

 private:
  // NULL if the text is no such value.
  Value Parse(std::string_view text, const Type& type) const;
  Value BoundOf(const char* kind, const Field& column) const;

  const ValueFormat format_;
  JsonParser parser_{{}};
  const JsonNode* statistics_ = nullptr;
};

// The `add` of a file that a FileSink wrote in place, in the time zone UTC.
FilePtr DescribeFile(const StagedFile& file, const WriteSpec& spec);

}  // namespace minispark::sql::delta
