// For tables whose files are named by a log, and not found in a folder.
#pragma once

#include "driver/sql/files/file_format.h"

namespace minispark::sql {

// Of `files`, the options, the columns and the files are set.
TablePtr MakeFileTable(std::string description, std::unique_ptr<FileFormat> format, ScanSpec files);

// It stands for a table of Parquet files that each query chooses anew.
class LoggedTable : public Table {
 public:
  virtual TablePtr CurrentFiles() const = 0;
};

}  // namespace minispark::sql
