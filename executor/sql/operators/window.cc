// The input is cut into chunks of whole partitions: about a batch of small ones, or a single large
// one. A chunk is stored, and then read again with a few cursors that only move forward.
#include "executor/sql/operators/window.h"

#include <algorithm>

#include "common/columnar/builder.h"
#include "common/columnar/copies.h"
#include "common/columnar/keys.h"
#include "common/columnar/sql_error.h"
#include "executor/sql/evaluator.h"
#include "executor/sql/operators/frame_aggregator.h"

namespace minispark::sql {
namespace {

using BoundKind = WindowFrame::Bound::Kind;

// What begins at a row. Peers are the rows of a partition that its order does not tell apart.
enum Start : int8_t { kNothing, kPeers, kPartition };

// Where a row stands in its chunk.
struct Position {
  int64_t row = -1;
  RowSpan partition;
  RowSpan peers;
  int64_t dense_rank = 0;
};

// Finds the rows whose keys differ from those of the row before.
class ChangeFinder {
 public:
  explicit ChangeFinder(const Exprs& keys) : keys_(keys) {}

  // Gives the keys.
  Batch Mark(const Batch& batch, Start start, int8_t* starts) {
    Batch keys = keys_.Evaluate(batch);
    if (last_ != KeyOf(keys, 0)) starts[0] = start;
    last_ = KeyOf(keys, batch.rows - 1);
    for (const Vector& key : keys.columns) {
      const bool is_plain = !key.type().is_nested() && !key.type().is_floating();
      const Vector flat = is_plain ? key.Flatten() : SortKeysOf({&key, 1}, {}, batch.rows);
      VisitLayout(flat.type().layout(), [&]<class T>(T) {
        if constexpr (IntegerElement<T> || std::is_same_v<T, Text>) {
          const T* values = flat.data<T>();
          const uint8_t* nulls = flat.nulls();
          for (int row = 1; row < batch.rows; ++row) {
            const bool has_null = nulls != nullptr && (nulls[row] | nulls[row - 1]) != 0;
            if (has_null ? nulls[row] != nulls[row - 1] : values[row] != values[row - 1])
              starts[row] = start;
          }
        }
      });
    }
    return keys;
  }

 private:
  static std::string KeyOf(const Batch& keys, int row) {
    return std::string(SortKeysOf(keys.Slice(row, 1).columns, {}, 1).At<Text>(0).view());
  }

  Evaluator keys_;
  std::optional<std::string> last_;
};

template <class T, class Function>
Vector ForEachPosition(const Type& type, std::span<const Position> positions, Function function) {
  Vector out = Vector::Flat(type, static_cast<int>(positions.size()));
  std::ranges::transform(positions, out.mutable_data<T>(), function);
  return out;
}

// The larger buckets come first.
int64_t BucketOf(int64_t index, int64_t rows, int64_t buckets) {
  const int64_t small_size = rows / buckets;
  const int64_t large_buckets = rows % buckets;
  return index < large_buckets * (small_size + 1) ? index / (small_size + 1)
                                                  : (index - large_buckets) / small_size;
}

int64_t IntegerArgument(const AggregateCall& call, size_t place) {
  return place < call.args.size() ? static_cast<int64_t>(call.args[place]->value.integer()) : 1;
}

bool IsRanking(const std::string& function) {
  return function == "row_number" || function == "rank" || function == "dense_rank" ||
         function == "percent_rank" || function == "cume_dist" || function == "ntile";
}

bool IsEndOfFrame(const AggregateCall& call) {
  return call.function == "first" || call.function == "last";
}

// Whether it must know which rows the order does not tell apart.
bool NeedsPeers(const WindowCall& window) {
  const std::string& function = window.call.function;
  if (IsRanking(function)) return function != "row_number" && function != "ntile";
  return window.frame.is_range && function != "lag" && function != "lead";
}

Vector Rank(const AggregateCall& call, std::span<const Position> positions) {
  const auto integers = [&](auto f) { return ForEachPosition<int32_t>(call.type, positions, f); };
  const auto ratios = [&](auto f) { return ForEachPosition<double>(call.type, positions, f); };
  if (call.function == "row_number")
    return integers([](const Position& at) { return at.row - at.partition.begin + 1; });
  if (call.function == "rank")
    return integers([](const Position& at) { return at.peers.begin - at.partition.begin + 1; });
  if (call.function == "dense_rank")
    return integers([](const Position& at) { return at.dense_rank; });
  if (call.function == "ntile") {
    return integers([buckets = IntegerArgument(call, 0)](const Position& at) {
      return BucketOf(at.row - at.partition.begin, at.partition.size(), buckets) + 1;
    });
  }
  if (call.function == "cume_dist") {
    return ratios([](const Position& at) {
      return static_cast<double>(at.peers.end - at.partition.begin) / at.partition.size();
    });
  }
  return ratios([](const Position& at) {
    return static_cast<double>(at.peers.begin - at.partition.begin) /
           std::max<int64_t>(1, at.partition.size() - 1);
  });
}

// One end of a frame.
class FrameEdge {
 public:
  FrameEdge(const WindowFrame& frame, bool is_end, const std::vector<SortKey>& order_by)
      : bound_(is_end ? frame.end : frame.start), is_range_(frame.is_range), is_end_(is_end) {
    if (!is_range_ || bound_.kind != BoundKind::kOffset) return;
    value_.emplace(Exprs{bound_.value});
    order_ = order_by.at(0).order;
  }

  bool needs_keys() const { return value_.has_value(); }
  void Rewind() { cursor_ = 0; }

  // Sets its end of each row's frame. `keys` has the chunk's sort keys, if it needs them.
  void Locate(const Batch& batch, std::span<const Position> positions, RowStore& keys,
              std::span<RowSpan> frames) {
    const auto side = is_end_ ? &RowSpan::end : &RowSpan::begin;
    const Vector bounds =
        value_ ? SortKeysOf(value_->Evaluate(batch).columns, {&order_, 1}, batch.rows) : Vector();
    for (int i = 0; i < batch.rows; ++i) {
      const Position& at = positions[i];
      int64_t& edge = frames[i].*side;
      if (bound_.kind == BoundKind::kUnbounded) {
        edge = at.partition.*side;
      } else if (!is_range_) {
        const int64_t offset = bound_.kind == BoundKind::kOffset ? bound_.rows : 0;
        edge = static_cast<int64_t>(std::clamp<Int128>(Int128{at.row} + offset + is_end_,
                                                       at.partition.begin, at.partition.end));
      } else {
        edge = value_ ? Seek(bounds.data<Text>()[i], at.partition, keys) : at.peers.*side;
      }
    }
  }

 private:
  int64_t Seek(const Text& bound, RowSpan partition, RowStore& keys) {
    for (cursor_ = std::max(cursor_, partition.begin); cursor_ < partition.end; ++cursor_) {
      const Text& key = keys.At<Text>(cursor_);
      if (is_end_ ? key > bound : key >= bound) break;
    }
    return cursor_;
  }

  const WindowFrame::Bound& bound_;
  bool is_range_;
  bool is_end_;
  std::optional<Evaluator> value_;
  SortOrder order_;
  int64_t cursor_ = 0;
};

// A call that reads the values of other rows: an aggregate, or one that picks a row. Of each chunk,
// it keeps the arguments of just the rows that FILTER and IGNORE NULLS leave.
class ValueCall {
 public:
  ValueCall(TaskContext& task, const WindowCall& window, const std::vector<SortKey>& order_by)
      : call_(window.call),
        is_offset_(call_.function == "lag" || call_.function == "lead"),
        is_pick_(is_offset_ || call_.function == "nth_value" || IsEndOfFrame(call_)),
        arguments_(is_pick_ ? Exprs{call_.args[0]} : call_.args),
        values_(task),
        counts_(task),
        start_(window.frame, false, order_by),
        end_(window.frame, true, order_by) {
    if (call_.distinct) ThrowUnsupported("DISTINCT in a window function");
    Exprs conditions = ConjunctsOf(call_.filter);
    const bool ignores_nulls = window.ignore_nulls || (IsEndOfFrame(call_) && IgnoresNulls(call_));
    if (ignores_nulls && !(is_offset_ && IntegerArgument(call_, 1) == 0))
      conditions.push_back(MakeCall("isnotnull", TypeId::kBoolean, {call_.args[0]}));
    if (!conditions.empty()) counted_.emplace(MakeAnd(conditions));
    if (!is_pick_) aggregator_.emplace(task, call_, values_);
    if (!is_offset_ || call_.args.size() < 3) return;
    const Expr& fallback = *call_.args[2];
    if (fallback.kind != Expr::Kind::kLiteral || !fallback.value.is_null())
      fallback_.emplace(Exprs{call_.args[2]});
  }

  bool needs_keys() const { return start_.needs_keys() || end_.needs_keys(); }

  void Add(const Batch& batch) {
    if (!counted_) return values_.Add(arguments_.Evaluate(batch));
    const Indexes rows = counted_->Select(batch);
    Vector counts = Vector::Flat(TypeId::kLong, batch.rows);
    for (size_t row = 0, seen = 0; row < batch.rows; ++row) {
      seen += seen < rows.size() && rows[seen] == row;
      counts.mutable_data<int64_t>()[row] = values_.rows() + seen;
    }
    counts_.Add({batch.rows, {counts}});
    if (!rows.empty()) values_.Add(arguments_.Evaluate(batch.Take(rows)));
  }

  Vector Compute(const Batch& batch, std::span<const Position> positions, RowStore& keys) {
    if (is_offset_) return Shifted(batch, positions);
    std::vector<RowSpan> frames(batch.rows);
    start_.Locate(batch, positions, keys, frames);
    end_.Locate(batch, positions, keys, frames);
    for (RowSpan& frame : frames) frame = Counted({frame.begin, std::max(frame.begin, frame.end)});
    if (aggregator_) return aggregator_->Aggregate(frames);
    if (IsEndOfFrame(call_)) return Pick(frames, call_.function == "last" ? -1 : 0, batch);
    return Pick(frames, IntegerArgument(call_, 1) - 1, batch);
  }

  void Clear() {
    values_.Clear();
    counts_.Clear();
    start_.Rewind();
    end_.Rewind();
    if (aggregator_) aggregator_->Clear();
  }

 private:
  // Which of `values_` those rows of the chunk have.
  RowSpan Counted(RowSpan rows) {
    if (!counted_) return rows;
    const auto before = [&](int64_t row) { return row == 0 ? 0 : counts_.At<int64_t>(row - 1); };
    return {before(rows.begin), before(rows.end)};
  }

  Vector Shifted(const Batch& batch, std::span<const Position> positions) {
    const int64_t offset = IntegerArgument(call_, 1) * (call_.function == "lag" ? -1 : 1);
    std::vector<RowSpan> spans;
    spans.reserve(positions.size());
    for (const Position& at : positions) {
      spans.push_back(Counted(offset < 0 ? RowSpan{at.partition.begin, at.row}
                                         : RowSpan{at.row + (offset > 0), at.partition.end}));
    }
    return Pick(spans, offset - (offset > 0), batch);
  }

  // The value at that index of each span, counted from its end if negative.
  Vector Pick(std::span<const RowSpan> spans, int64_t index, const Batch& batch) {
    const auto target = [&](int row) {
      const int64_t value = (index < 0 ? spans[row].end : spans[row].begin) + index;
      return value >= spans[row].begin && value < spans[row].end ? value : -1;
    };
    // The values that are found, and then the fallbacks.
    VectorBuilder out(call_.type);
    std::vector<uint32_t> places(batch.rows, kNoRow);
    std::vector<uint32_t> picks;
    for (int row = 0; row < batch.rows;) {
      if (target(row) < 0) {
        ++row;
        continue;
      }
      const RowStore::Piece& piece = values_.PieceWith(target(row));
      picks.clear();
      for (; row < batch.rows; ++row) {
        const int64_t value = target(row);
        if (value < 0) continue;
        if (!piece.Has(value)) break;
        places[row] = out.size() + picks.size();
        picks.push_back(value - piece.begin);
      }
      out.Append(piece.batch.columns[0].Take(picks));
    }
    if (fallback_) {
      for (int row = 0; row < batch.rows; ++row)
        places[row] = places[row] == kNoRow ? out.size() + row : places[row];
      out.Append(fallback_->Evaluate(batch).columns[0]);
    }
    return TakeOrNull(out.Finish(), places);
  }

  const AggregateCall& call_;
  bool is_offset_;
  bool is_pick_;
  Evaluator arguments_;
  std::optional<Predicate> counted_;
  std::optional<Evaluator> fallback_;
  RowStore values_;
  // With `counted_`: for each row of the chunk, how many values there are up to and with it.
  RowStore counts_;
  FrameEdge start_;
  FrameEdge end_;
  std::optional<FrameAggregator> aggregator_;
};

class Chunk {
 public:
  Chunk(TaskContext& task, const WindowSpec& spec)
      : spec_(spec), rows_(task), starts_(task), keys_(task) {
    for (const WindowCall& call : spec.calls) {
      if (IsRanking(call.call.function)) continue;
      needs_keys_ |= calls_.emplace_back(task, call, spec.order_by).needs_keys();
    }
  }

  void Add(const Batch& batch, const Vector& starts, const Batch& order_keys, int begin,
           int count) {
    if (count == 0) return;
    const Batch rows = batch.Slice(begin, count);
    rows_.Add(rows);
    starts_.Add({count, {starts.Slice(begin, count)}});
    for (ValueCall& call : calls_) call.Add(rows);
    if (!needs_keys_) return;
    const Vector key = order_keys.columns[0].Slice(begin, count);
    keys_.Add({count, {SortKeysOf({&key, 1}, {&spec_.order_by[0].order, 1}, count)}});
  }

  // Leaves it empty.
  void Finish(const Emit& emit) {
    Position at;
    for (size_t index = 0; index < rows_.size(); ++index) {
      const Batch batch = rows_.Get(index);
      positions_.resize(batch.rows);
      for (Position& position : positions_) {
        Advance(at);
        position = at;
      }
      Batch out = batch;
      auto next = calls_.begin();
      for (const WindowCall& call : spec_.calls) {
        out.columns.push_back(IsRanking(call.call.function)
                                  ? Rank(call.call, positions_)
                                  : (next++)->Compute(batch, positions_, keys_));
      }
      emit(out);
    }
    rows_.Clear();
    starts_.Clear();
    marked_ = {};
    keys_.Clear();
    for (ValueCall& call : calls_) call.Clear();
  }

 private:
  RowSpan SpanFrom(int64_t row, Start start) {
    int64_t end = row + 1;
    while (end < starts_.rows()) {
      if (!marked_.Has(end)) marked_ = starts_.PieceWith(end);
      const int8_t* marks = marked_.batch.columns[0].data<int8_t>();
      const int64_t stop = marked_.begin + marked_.batch.rows;
      while (end < stop && marks[end - marked_.begin] < start) ++end;
      if (end < stop) break;
    }
    return {row, end};
  }

  void Advance(Position& at) {
    ++at.row;
    if (at.row == at.partition.end) {
      at.partition = SpanFrom(at.row, kPartition);
      at.dense_rank = 0;
    }
    if (at.row == at.peers.end) {
      at.peers = SpanFrom(at.row, kPeers);
      ++at.dense_rank;
    }
  }

  const WindowSpec& spec_;
  BatchStore rows_;
  RowStore starts_;
  // The part of `starts_` that was read last.
  RowStore::Piece marked_;
  RowStore keys_;
  bool needs_keys_ = false;
  // One for each call that is no ranking.
  std::deque<ValueCall> calls_;
  std::vector<Position> positions_;
};

}  // namespace

WindowOperator::WindowOperator(internal::KernelArgs& args)
    : UnaryOperator(args), spec_(args.Next<WindowSpec>()) {}

void WindowOperator::Produce(TaskContext& task, int partition, const Emit& emit) const {
  Exprs order_exprs;
  if (std::ranges::any_of(spec_.calls, NeedsPeers)) {
    for (const SortKey& key : spec_.order_by) order_exprs.push_back(key.expr);
  }
  ChangeFinder peers(order_exprs);
  ChangeFinder partitions(spec_.partition_by);
  Chunk chunk(task, spec_);
  Pull(input(), task, partition, [&](const Batch& batch) {
    if (batch.rows == 0) return;
    Vector starts = Vector::Flat(TypeId::kByte, batch.rows);
    int8_t* marks = starts.mutable_data<int8_t>();
    std::fill_n(marks, batch.rows, kNothing);
    const Batch order_keys = peers.Mark(batch, kPeers, marks);
    partitions.Mark(batch, kPartition, marks);
    int cut = batch.rows - 1;
    while (cut > 0 && marks[cut] != kPartition) --cut;
    chunk.Add(batch, starts, order_keys, 0, cut);
    if (marks[cut] == kPartition) chunk.Finish(emit);
    chunk.Add(batch, starts, order_keys, cut, batch.rows - cut);
  });
  chunk.Finish(emit);
}

}  // namespace minispark::sql
