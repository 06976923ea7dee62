#pragma once

#include <unordered_map>

#include "driver/sql/delta/snapshot.h"
#include "driver/sql/files/file_format.h"

namespace minispark::sql::delta {

// Parquet, of which the log tells enough that most footers need not be read.
std::unique_ptr<FileFormat> MakeLoggedParquet(std::string root,
                                              std::unordered_map<std::string, FilePtr> by_path);

}  // namespace minispark::sql::delta
