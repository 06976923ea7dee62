// Runtime filters: the keys of one side of a join, which a scan for the other side tests first.
#pragma once

#include <memory>
#include <optional>

#include "common/columnar/vector.h"
#include "executor/task_context.h"

namespace minispark::sql {

struct KeyBounds {
  int64_t least = 0;
  int64_t most = 0;
};

struct KeyFilterSpec {
  // The scanned column, by its place in the table.
  int column = 0;
  // Where the keys are: a place among the node's shuffles, and among that shuffle's columns.
  int shuffle = 0;
  int source_column = 0;
  int64_t source_rows = 0;
  // Known for keys that are stored as integers of up to 64 bits. No key lies outside.
  std::optional<KeyBounds> bounds;
};

// It may pass rows that have no partner, so a scan is free to skip one that drops few. Thread-safe.
class KeyFilter {
 public:
  // Built once in each executor. `stage` is the map stage of `spec.shuffle`.
  static std::shared_ptr<const KeyFilter> Get(TaskContext& task, const KeyFilterSpec& spec,
                                              int stage);

  virtual ~KeyFilter() = default;

  // Writes the rows that pass, ascending, and gives their number. NULL never passes. `out` has room
  // for all rows.
  virtual int Select(const Vector& keys, uint32_t* out) const = 0;
};

}  // namespace minispark::sql
