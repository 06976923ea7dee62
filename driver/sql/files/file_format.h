#pragma once

#include <memory>
#include <vector>

#include "driver/sql/table.h"
#include "executor/sql/formats/scan_spec.h"

namespace minispark::sql {

// What one task reads: a row group, or whole records of some megabytes.
struct ScanUnit {
  FilePiece piece;
  // About the bytes to read and decode.
  int64_t cost = 0;
  // Whether tasks may share it after all, each reading some of it twice, if cores would be idle.
  bool is_divisible = false;
};

// What the driver must know about the files of one format. Thread-safe.
class FileFormat {
 public:
  virtual ~FileFormat() = default;

  // Of `files`, the options and the files are set. There is at least one file.
  virtual Schema InferSchema(const ScanSpec& files,
                             const std::shared_ptr<internal::Runtime>& runtime,
                             internal::Where where) const = 0;
  // Throws if the file's start or footer cannot be read.
  virtual void Probe(const FileInfo& file, const Options& options) const = 0;
  // In microseconds since 1970. By default it asks the file system.
  virtual int64_t ModifiedAt(const FileInfo& file) const;
  // The rows, and the stored columns if anything is known of them.
  virtual TableStatistics Measure(const ScanSpec& files) const = 0;
  // In the order of the files. It may leave out units that no row of passes the filters, and drop
  // filters that all rows pass.
  virtual std::vector<ScanUnit> UnitsOf(ScanSpec& scan, int64_t max_bytes) const = 0;
};

std::unique_ptr<FileFormat> MakeParquetFormat();
std::unique_ptr<FileFormat> MakeOrcFormat();
// For CSV, JSON, XML and text.
std::unique_ptr<FileFormat> MakeRecordFormat();

// Throws for a name that is no format's.
Format ParseFormat(const std::string& name);
// Adds the fields of one more file, for `mergeSchema`.
Schema MergeFields(Schema fields, const Schema& more, const std::string& path);
// Throws if the format cannot hold such columns.
void CheckColumns(Format format, const Schema& schema, bool for_writing);

// Runs of units of about equal cost, a few for each core. There is always at least one.
std::vector<FileSplit> DealUnits(const std::vector<ScanUnit>& units, int cores, int64_t max_bytes);

}  // namespace minispark::sql
