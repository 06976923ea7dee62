#include "executor/sql/formats/scan_pipeline.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <optional>

#include "executor/sql/evaluator.h"
#include "executor/sql/harmless.h"

namespace minispark::sql {
namespace {

// After selective filters, a step reads up to this many batches' rows to fill one.
constexpr int kMostBatchesInStep = 7;
constexpr int kStepsBetweenReorders = 8;
// A key filter that passes more than this costs more than the join would. It rests, and is then
// tried again, since keys may come in clusters.
constexpr double kUselessPassRate = 0.8;
constexpr int kRestingSteps = 64;

// About nanoseconds for each row.
constexpr double kDecodeCost = 0.6;
constexpr double kCallCost = 0.2;
constexpr double kPlainTextCost = 10;
constexpr double kKeyFilterCost = 1.5;

int CountCalls(const Expr& expr) {
  int calls = expr.kind == Expr::Kind::kCall ? 1 : 0;
  for (const ExprPtr& arg : expr.args) calls += CountCalls(*arg);
  return calls;
}

}  // namespace

struct ScanPipeline::Filter {
  double pass_rate() const { return rows_in > 0 ? rows_out / rows_in : 0; }
  // The work to drop one row.
  double rank() const { return cost / std::max(1 - pass_rate(), 1e-6); }

  std::vector<int> columns;
  std::optional<Predicate> predicate;
  std::shared_ptr<const KeyFilter> keys;
  bool runs_last = false;
  double own_cost = 0;
  double cost = 0;
  // Older steps count for less.
  double rows_in = 0;
  double rows_out = 0;
  int64_t rests_until = 0;
};

Vector TakeRows(const Vector& vector, const RowSet& rows) {
  if (rows.picks == nullptr) return vector.Slice(static_cast<int>(rows.first), rows.count);
  std::vector<uint32_t> indexes(rows.count);
  ForEachRow(rows, [&](int i, int64_t row) { indexes[i] = row; });
  return vector.Take(indexes);
}

ScanPipeline::ScanPipeline(TaskContext& task, const ScanSpec& spec, const std::vector<int>& stages,
                           const Emit& emit)
    : task_(task), spec_(spec), emit_(emit), batch_rows_(BatchRows(task)) {
  held_.columns.resize(spec.first_place_column() + kPlaceColumns);
  AddConditions();
  for (const KeyFilterSpec& keys : spec.key_filters) {
    Filter& filter = *filters_.emplace_back(std::make_unique<Filter>());
    filter.columns = {keys.column};
    filter.keys = KeyFilter::Get(task, keys, stages.at(keys.shuffle));
    filter.own_cost = kKeyFilterCost;
  }
}

ScanPipeline::~ScanPipeline() = default;

void ScanPipeline::AddConditions() {
  const auto add = [&](const Exprs& conditions, bool runs_last) {
    const ExprPtr condition = MakeAnd(conditions);
    Filter& filter = *filters_.emplace_back(std::make_unique<Filter>());
    filter.columns = ColumnsOf(*condition);
    filter.predicate.emplace(condition);
    filter.own_cost = kCallCost * CountCalls(*condition);
    filter.runs_last = runs_last;
  };
  std::map<std::vector<int>, Exprs> by_columns;
  for (const ExprPtr& filter : spec_.filters) {
    for (const ExprPtr& condition : ConjunctsOf(filter)) {
      if (IsHarmless(*condition)) {
        by_columns[ColumnsOf(*condition)].push_back(condition);
      } else {
        add({condition}, /*runs_last=*/true);
      }
    }
  }
  for (const auto& [columns, conditions] : by_columns) add(conditions, /*runs_last=*/false);
}

void ScanPipeline::StartPiece(const FilePiece& piece) {
  const ScanFile& file = spec_.files[piece.file];
  // The piece before may have been given up halfway.
  ReleaseAll();
  block_start_ = spec_.is_columnar() ? 0 : piece.begin;
  block_end_ = spec_.is_columnar() ? file.info.size : piece.end;
  partition_values_.clear();
  for (size_t i = 0; i < spec_.partitioning.size(); ++i) {
    partition_values_.push_back(
        Vector::Constant(spec_.partitioning[i].type, file.partition_values[i], 1));
  }
}

void ScanPipeline::Reorder() {
  std::ranges::stable_sort(filters_, {}, [](const std::unique_ptr<Filter>& filter) {
    return std::pair(filter->runs_last, filter->runs_last ? 0 : filter->rank());
  });
  for (const std::unique_ptr<Filter>& filter : filters_) {
    if (filter->keys != nullptr && filter->rows_in >= batch_rows_ &&
        filter->pass_rate() > kUselessPassRate) {
      filter->rests_until = steps_ + kRestingSteps;
      filter->rows_out = filter->pass_rate();
      filter->rows_in = 1;
    }
    filter->rows_in *= 0.75;
    filter->rows_out *= 0.75;
  }
}

Vector ScanPipeline::Fetch(int column, const RowSet& rows, const ReadColumn& read) const {
  if (column < spec_.stored.size()) return read(column, rows);
  if (column < spec_.first_place_column()) {
    return partition_values_[column - spec_.stored.size()].Repeat(0, rows.count);
  }
  const auto place = static_cast<PlaceColumn>(column - spec_.first_place_column());
  if (place != PlaceColumn::kRowIndex) {
    const uint64_t bytes =
        place == PlaceColumn::kBlockStart ? block_start_ : block_end_ - block_start_;
    return Vector::Constant(TypeId::kLong, Value::Integer(bytes), rows.count);
  }
  Vector indexes = Vector::Flat(TypeId::kLong, rows.count);
  ForEachRow(rows,
             [&](int i, int64_t row) { indexes.mutable_data<int64_t>()[i] = first_index_ + row; });
  return indexes;
}

void ScanPipeline::Hold(int column, const RowSet& rows, const ReadColumn& read) {
  if (held_.columns[column].size() > 0) return;
  held_.columns[column] = Fetch(column, rows, read);
  held_columns_.push_back(column);
}

void ScanPipeline::ReleaseAll() {
  for (const int column : held_columns_) held_.columns[column] = Vector();
  held_columns_.clear();
}

bool ScanPipeline::IsNeededAfter(size_t filter, int column) const {
  for (size_t i = filter + 1; i < filters_.size(); ++i) {
    if (std::ranges::count(filters_[i]->columns, column) > 0) return true;
  }
  return std::ranges::count(spec_.columns, column) > 0;
}

void ScanPipeline::Narrow(size_t filter, Indexes passed, RowSet& rows) {
  for (const int column : held_columns_) {
    Vector& vector = held_.columns[column];
    if (vector.size() == 0) continue;
    vector = !passed.empty() && IsNeededAfter(filter, column) ? vector.Take(passed) : Vector();
  }
  uint32_t* picks = picks_.data();
  if (rows.picks == nullptr) {
    std::ranges::copy(passed, picks);
  } else {
    for (size_t i = 0; i < passed.size(); ++i) picks[i] = picks[passed[i]];
  }
  rows = {rows.first, static_cast<int>(passed.size()), picks};
}

RowSet ScanPipeline::ApplyFilters(RowSet rows, const ReadColumn& read) {
  if (steps_ < kStepsBetweenReorders || steps_ % kStepsBetweenReorders == 0) Reorder();
  ++steps_;
  if (picks_.size() < rows.count) {
    picks_.resize(rows.count);
    passed_keys_.resize(rows.count);
  }
  for (size_t i = 0; i < filters_.size() && rows.count > 0; ++i) {
    Filter& filter = *filters_[i];
    if (steps_ < filter.rests_until) continue;
    filter.cost = filter.own_cost;
    for (const int column : filter.columns) {
      Hold(column, rows, read);
      const Vector& vector = held_.columns[column];
      const bool is_plain_text = vector.type().layout() == Layout::kText && vector.is_flat();
      filter.cost += is_plain_text ? kPlainTextCost : kDecodeCost;
    }
    held_.rows = rows.count;
    const Indexes passed =
        filter.predicate
            ? filter.predicate->Select(held_)
            : Indexes(passed_keys_.data(),
                      filter.keys->Select(held_.columns[filter.columns[0]], passed_keys_.data()));
    filter.rows_in += rows.count;
    filter.rows_out += static_cast<double>(passed.size());
    if (passed.size() < rows.count) Narrow(i, passed, rows);
  }
  return rows;
}

void ScanPipeline::EmitRows(const RowSet& rows, int most_rows, const ReadColumn& read) {
  const int64_t parts = (rows.count + most_rows - 1) / most_rows;
  for (int part = 0; part < parts; ++part) {
    const int begin = static_cast<int>(int64_t{rows.count} * part / parts);
    Batch batch{static_cast<int>(int64_t{rows.count} * (part + 1) / parts) - begin};
    batch.columns.reserve(spec_.columns.size());
    for (const int column : spec_.columns) {
      const size_t first_use = std::ranges::find(spec_.columns, column) - spec_.columns.begin();
      const Vector& held = held_.columns[column];
      batch.columns.push_back(first_use < batch.columns.size() ? batch.columns[first_use]
                              : held.size() > 0
                                  ? held.Slice(begin, batch.rows)
                                  : Fetch(column, rows.Part(begin, batch.rows), read));
    }
    emit_(batch);
  }
}

void ScanPipeline::Run(int64_t rows, int64_t row_bytes, const ReadColumn& read,
                       int64_t first_index) {
  first_index_ = first_index;
  const int64_t fitting = std::max<int64_t>(1, kMaxBatchBytes / std::max<int64_t>(1, row_bytes));
  const int most_rows = static_cast<int>(std::min<int64_t>(batch_rows_, fitting));
  for (int64_t first = 0; first < rows;) {
    task_.StopIfKilled();
    // A little short of a full batch, so that few steps spill into a second one.
    const double batches = std::clamp(0.9 / (pass_rate_ + 1e-9), 1.0, 1.0 * kMostBatchesInStep);
    const auto wanted = static_cast<int64_t>(batches * batch_rows_);
    const int count = static_cast<int>(std::min({wanted, fitting, rows - first}));
    const RowSet left = ApplyFilters({first, count}, read);
    pass_rate_ = (pass_rate_ + 1.0 * left.count / count) / 2;
    task_.metrics.input_rows += count;
    EmitRows(left, most_rows, read);
    ReleaseAll();
    first += count;
  }
}

void ScanPipeline::Run(const Batch& stored) {
  Run(stored.rows, 1,
      [&](int column, const RowSet& rows) { return TakeRows(stored.columns[column], rows); });
}

}  // namespace minispark::sql
