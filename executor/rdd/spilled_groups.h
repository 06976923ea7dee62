#pragma once

#include <functional>

#include "executor/rdd/value_log.h"
#include "executor/shuffle/sorted_runs.h"

namespace minispark::internal {

// Groups any amount of values by key through an external sort. A group too large for memory is
// mapped from a file.
class SpilledGroups {
 public:
  SpilledGroups(TaskContext& task, int sides)
      : task_(task), sides_(sides), sorter_(task, {}, SortedRunWriter::kSpill) {}

  // All of one side must come before any of the next. `write(ByteWriter&)` appends the value.
  template <class Write>
  void Add(std::string_view key, int side, Write&& write) {
    row_.Clear();
    row_.Put<uint8_t>(side);
    write(row_);
    sorter_.Add(key, row_.view());
  }

  // Calls `visit` with each key and its run on each side, in the order of the keys' bytes. They are
  // valid until the next call of `flush`.
  void Finish(const std::function<void(std::string_view key, std::span<const ValueRun>)>& visit,
              const std::function<void()>& flush);

 private:
  TaskContext& task_;
  const int sides_;
  SortedRunWriter sorter_;
  ByteWriter row_;
};

}  // namespace minispark::internal
