#pragma once

#include <deque>

#include "executor/sql/aggregator.h"
#include "executor/sql/operators/row_store.h"

namespace minispark::sql {

// The rows from `begin` up to, and without, `end`.
struct RowSpan {
  bool operator==(const RowSpan&) const = default;
  int64_t size() const { return end - begin; }

  int64_t begin = 0;
  int64_t end = 0;
};

// Aggregates spans of rows, each in the order of its rows. Narrow spans are read row by row. Wide
// ones are merged from a tree of states, in logarithmic time.
class FrameAggregator {
 public:
  // `args` must outlive it, and gain no row between the first `Aggregate` and `Clear`.
  FrameAggregator(TaskContext& task, const AggregateCall& call, RowStore& args);

  // One result for each span. Equal neighbours are computed once, also across calls.
  Vector Aggregate(std::span<const RowSpan> spans);
  void Clear();

 private:
  // Some rows of one level, and the group that they belong to.
  struct Part {
    RowSpan span;
    uint32_t group = 0;
  };

  // Level 0 has the arguments. A row of any other is the state of several rows of the one below.
  RowStore& Level(size_t level) { return level == 0 ? args_ : levels_[level - 1]; }
  void AddLevel();
  void Feed(Aggregator& aggregator, size_t level, std::span<const Part> parts);
  void FeedFromTree(size_t level, const std::vector<Part>& parts);
  void Account(const Aggregator& aggregator);

  TaskContext& task_;
  const AggregateCall& call_;
  RowStore& args_;
  std::unique_ptr<Aggregator> aggregator_;
  Reservation reservation_;
  std::deque<RowStore> levels_;
  // The last call's last span, and its result.
  std::optional<std::pair<RowSpan, Vector>> last_;
};

}  // namespace minispark::sql
