#pragma once

#include <optional>

#include "executor/sql/operators/join_output.h"
#include "executor/sql/operators/key_maker.h"

namespace minispark::sql {

// For a join without keys whose condition compares the two sides, as BETWEEN or an overlap of
// periods does. It narrows each probe row's partners to a stretch of the sorted build side. The
// condition still decides among those.
class RangeSearch {
 public:
  // Nothing if it does not apply, or would not pay.
  static std::optional<RangeSearch> For(const JoinSpec& spec, const Batch& build);

  // Thread-safe.
  void Probe(const Batch& probe, JoinOutput& output) const;

 private:
  // A probe row's partners have a start at or below its `ceiling_`, and an end at or above its
  // `floor_`. Either may be null.
  ExprPtr ceiling_;
  ExprPtr floor_;
  // The build rows by their starts, those starts, and the greatest end up to each.
  std::vector<uint32_t> order_;
  std::vector<Head> starts_;
  std::vector<Head> reaches_;
};

}  // namespace minispark::sql
