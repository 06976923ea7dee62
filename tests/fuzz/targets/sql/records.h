// What the targets for CSV and JSON share.
#pragma once

#include "common/logging.h"
#include "common/storage/file_system.h"
#include "executor/sql/formats/record_reader.h"
#include "executor/sql/formats/schema_inference.h"
#include "tests/fuzz/target.h"

namespace minispark::test {

// Infers the schema, and reads the file with it: whole, and cut into pieces.
inline void ReadBothWays(sql::Format format, std::string_view input) {
  // The readers log what they conclude about each input.
  StopLogging();
  const FileInfo file = ListInputs(AsFile(input))->at(0);
  sql::ScanSpec spec{format, sql::Options::Of({{"header", "true"}, {"inferSchema", "true"}})};
  spec.files = {{file}};
  sql::InferFrom(spec, {0, 0, file.size}, spec.stored);
  spec.stored = sql::FinishInference(spec, spec.stored);
  for (int column = 0; column < spec.stored.size(); ++column) spec.columns.push_back(column);

  const auto read = [&](const std::vector<uint64_t>& ends) {
    std::vector<sql::Value> values;
    uint64_t begin = 0;
    for (const uint64_t end : ends) {
      sql::ReadRecords(spec, {0, std::exchange(begin, end), end}, 3, [&](const sql::Batch& batch) {
        for (int row = 0; row < batch.rows; ++row) {
          for (const sql::Vector& column : batch.columns) values.push_back(column.ValueAt(row));
        }
      });
    }
    return values;
  };
  const std::vector<sql::Value> whole = read({file.size});
  Require(read(sql::CutAtRecords(spec, file, 1 + file.size / 4)) == whole,
          "cutting a file changes no value");
}

}  // namespace minispark::test
