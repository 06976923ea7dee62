#include "executor/sql/operators/frame_aggregator.h"

#include <algorithm>

#include "common/columnar/sql_error.h"
#include "executor/sql/operator.h"

namespace minispark::sql {
namespace {

constexpr int64_t kFanOut = 8;
// The tree is not worth its building for fewer rows than this for each result.
constexpr int64_t kMaxRowsReadPerResult = 32;
constexpr size_t kRowsPerFeed = 4096;
// States of this size are allowed even if the budget refuses them.
constexpr int64_t kAlwaysAllowedBytes = 64 << 20;

}  // namespace

FrameAggregator::FrameAggregator(TaskContext& task, const AggregateCall& call, RowStore& args)
    : task_(task),
      call_(call),
      args_(args),
      aggregator_(Aggregator::For(call)),
      reservation_(task.memory) {}

Vector FrameAggregator::Aggregate(std::span<const RowSpan> spans) {
  const int rows = static_cast<int>(spans.size());
  if (last_ && std::ranges::count(spans, last_->first) == rows)
    return last_->second.Repeat(0, rows);
  std::vector<Part> parts;
  std::vector<uint32_t> groups(rows);
  int64_t rows_to_read = 0;
  bool overlap = last_ && spans[0] != last_->first && spans[0].begin < last_->first.end;
  for (int row = 0; row < rows; ++row) {
    if (row == 0 || spans[row] != spans[row - 1]) {
      overlap |= row > 0 && spans[row].begin < spans[row - 1].end;
      parts.push_back({spans[row], static_cast<uint32_t>(parts.size())});
      rows_to_read += spans[row].size();
    }
    groups[row] = parts.back().group;
  }
  aggregator_->Clear();
  aggregator_->GrowTo(parts.size());
  if (overlap && rows_to_read > kMaxRowsReadPerResult * rows) {
    FeedFromTree(0, parts);
  } else {
    Feed(*aggregator_, 0, parts);
  }
  const Vector results = aggregator_->Results(0, static_cast<int>(parts.size()));
  last_ = {spans.back(), results.Repeat(results.size() - 1, 1)};
  return results.size() == rows ? results : results.Take(groups);
}

void FrameAggregator::Clear() {
  levels_.clear();
  last_.reset();
}

// Each part's ragged ends come from this level, and its middle from those above.
void FrameAggregator::FeedFromTree(size_t level, const std::vector<Part>& parts) {
  std::vector<Part> heads;
  std::vector<Part> middles;
  std::vector<Part> tails;
  for (const auto& [span, group] : parts) {
    const RowSpan above = {(span.begin + kFanOut - 1) / kFanOut, span.end / kFanOut};
    if (above.size() <= 0) {
      heads.push_back({span, group});
      continue;
    }
    heads.push_back({{span.begin, above.begin * kFanOut}, group});
    middles.push_back({above, group});
    tails.push_back({{above.end * kFanOut, span.end}, group});
  }
  Feed(*aggregator_, level, heads);
  if (middles.empty()) return;
  if (levels_.size() == level) AddLevel();
  FeedFromTree(level + 1, middles);
  Feed(*aggregator_, level, tails);
}

void FrameAggregator::AddLevel() {
  const size_t below = levels_.size();
  const int64_t states = Level(below).rows() / kFanOut;
  RowStore& level = levels_.emplace_back(task_);
  const std::unique_ptr<Aggregator> aggregator = Aggregator::For(call_);
  // Fewer in a batch further up, where a state may hold all the values that it has seen.
  const int64_t batch_rows = std::max(1, BatchRows(task_) >> std::min<size_t>(below, 8));
  while (level.rows() < states) {
    const int count = static_cast<int>(std::min(batch_rows, states - level.rows()));
    std::vector<Part> parts(count);
    for (uint32_t i = 0; i < parts.size(); ++i)
      parts[i] = {{(level.rows() + i) * kFanOut, (level.rows() + i + 1) * kFanOut}, i};
    aggregator->Clear();
    aggregator->GrowTo(count);
    Feed(*aggregator, below, parts);
    level.Add({count, aggregator->States(0, count)});
  }
}

void FrameAggregator::Feed(Aggregator& aggregator, size_t level, std::span<const Part> parts) {
  RowStore::Piece piece;
  std::vector<uint32_t> rows;
  std::vector<uint32_t> groups;
  const auto flush = [&] {
    if (rows.empty()) return;
    const Batch batch = piece.batch.Take(rows);
    if (level == 0) {
      aggregator.Add(batch.columns, groups.data(), batch.rows);
    } else {
      aggregator.Merge(batch.columns, groups.data(), batch.rows);
    }
    rows.clear();
    groups.clear();
    Account(aggregator);
  };
  for (const auto& [span, group] : parts) {
    for (int64_t row = span.begin; row < span.end;) {
      if (!piece.Has(row) || rows.size() >= kRowsPerFeed) {
        flush();
        piece = Level(level).PieceWith(row);
      }
      for (const int64_t end = std::min(span.end, piece.begin + piece.batch.rows); row < end;
           ++row) {
        rows.push_back(row - piece.begin);
        groups.push_back(group);
      }
    }
  }
  flush();
}

void FrameAggregator::Account(const Aggregator& aggregator) {
  task_.StopIfKilled();
  const int64_t bytes = aggregator.bytes();
  if (bytes <= reservation_.bytes() || reservation_.TryResize(bytes)) return;
  if (bytes <= kAlwaysAllowedBytes) return reservation_.Resize(bytes);
  throw SqlError("UNABLE_TO_ACQUIRE_MEMORY",
                 "The window operator has no room for the values that `" + call_.function +
                     "` keeps of its frames. Narrow the frame, or raise spark.executor.memory.");
}

}  // namespace minispark::sql
