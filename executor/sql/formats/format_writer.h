#pragma once

#include <memory>
#include <string>

#include "common/columnar/vector.h"
#include "executor/sql/formats/scan_spec.h"

namespace minispark {
class OutputFile;
}

namespace minispark::sql {

// Writes one file. Throws.
class FormatWriter {
 public:
  virtual ~FormatWriter() = default;
  virtual void Write(const Batch& batch) = 0;
  // Without this, the file is incomplete.
  virtual void Close() = 0;
};

// These throw for a compression that is not supported. Such as ".snappy.parquet" and ".csv.gz".
std::string ParquetExtension(const Options& options);
std::string OrcExtension(const Options& options);
std::string RecordExtension(Format format, const Options& options);

// A row group ends at about `group_bytes` of vectors.
std::unique_ptr<FormatWriter> MakeParquetWriter(std::unique_ptr<OutputFile> file,
                                                const Schema& schema, const Options& options,
                                                int64_t group_bytes);
std::unique_ptr<FormatWriter> MakeOrcWriter(std::unique_ptr<OutputFile> file, const Schema& schema,
                                            const Options& options, int64_t stripe_bytes);
// For CSV, JSON, XML and text.
std::unique_ptr<FormatWriter> MakeRecordWriter(Format format, std::unique_ptr<OutputFile> file,
                                               const Schema& schema, const Options& options);

}  // namespace minispark::sql
