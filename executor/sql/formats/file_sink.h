#pragma once

#include <string>
#include <vector>

#include "common/storage/write_options.h"
#include "executor/sql/formats/column_range.h"
#include "executor/sql/formats/scan_spec.h"
#include "executor/sql/operator.h"

namespace minispark::sql {

struct WriteSpec {
  // The columns that go into the files rather than into the names of their folders.
  std::vector<int> StoredColumns() const;
  Schema StoredSchema() const;

  Format format = Format::kParquet;
  Options options;
  Schema schema;
  std::vector<int> partition_columns;
  std::string staging_folder;
  // Part of each file's name, so that jobs can add to one folder at once.
  std::string job;
  int tasks = 0;
  // For a table whose log tells which files count: `staging_folder` is the table's own, and files
  // get their final names at once, which differ for each attempt. No file is without rows.
  bool in_place = false;
  // How many of the first stored columns get a range.
  int64_t measured_columns = 0;
  Durability durability = Durability::kCached;
};

// Throws for options that no file can be written with.
std::string ExtensionOf(const WriteSpec& spec);

struct StagedFile {
  std::string name;
  // Where it belongs within the table: empty, or ending with a slash.
  std::string folder;
  std::string final_name;
  int64_t rows = 0;
  int64_t bytes = 0;
  std::vector<ColumnRange> ranges;
};

// Writes its parent's batches into the staging folder. The payload is a WriteSpec, and the task's
// result a vector of StagedFile.
class FileSink : public internal::TaskKernel {
 public:
  explicit FileSink(internal::KernelArgs& args);
  void Run(TaskContext& task, int partition) const override;

 private:
  const BatchSource& input_;
  const WriteSpec spec_;
};

}  // namespace minispark::sql
