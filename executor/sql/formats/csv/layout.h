#pragma once

#include <string>
#include <vector>

#include "executor/sql/formats/csv/numbers.h"
#include "executor/sql/formats/csv/tokenizer.h"
#include "executor/sql/formats/scan_spec.h"
#include "executor/sql/formats/text_input.h"

namespace minispark::sql {

// How one CSV file is written: what the options say and, where they are silent, what its first
// records show.
struct CsvLayout {
  // `input` is at the file's start, and is left at its first row of data.
  static CsvLayout Read(const ScanSpec& spec, const FileInfo& file, TextInput& input);

  CsvDialect dialect;
  // For each cell of the first record: `_c0` and so on, or else the header's, made unique.
  std::vector<std::string> names;
  std::vector<DecimalMark> marks;
  // For the log: what was concluded from the records.
  std::vector<std::string> findings;
};

}  // namespace minispark::sql
