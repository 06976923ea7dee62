// A checkpoint is a Parquet file with a row for each action of a snapshot, and a column for each
// kind. Its rows pass through the JSON of commits, so that actions have one parser and one printer.
#pragma once

#include "common/columnar/vector.h"
#include "driver/sql/delta/snapshot.h"

namespace minispark::sql::delta {

Actions ReadCheckpoint(const std::vector<std::string>& parts);

struct Checkpoint {
  std::string bytes;
  int64_t rows = 0;
};
Checkpoint MakeCheckpoint(const Snapshot& snapshot);

// A row for each of up to `most_rows` lines, which it takes off `lines`. Each is a JSON object.
// What does not fit the schema is NULL.
Batch TakeJsonRows(std::string_view& lines, const Schema& schema, int most_rows);

}  // namespace minispark::sql::delta
