#include "executor/sql/operators/row_store.h"

#include <algorithm>

namespace minispark::sql {

void RowStore::Add(const Batch& batch) {
  if (batch.rows == 0) return;
  batches_.Add(batch);
  begins_.push_back(rows_);
  rows_ += batch.rows;
}

const RowStore::Piece& RowStore::Load(int64_t row) {
  // For both ends of a frame, each of which may lie across two batches.
  constexpr size_t kRecentPieces = 4;
  const auto found = std::ranges::find_if(recent_, [&](const Piece& p) { return p.Has(row); });
  if (found != recent_.end()) {
    recent_.splice(recent_.begin(), recent_, found);
    return recent_.front();
  }
  if (recent_.size() == kRecentPieces) recent_.pop_back();
  const size_t index = std::ranges::upper_bound(begins_, row) - begins_.begin() - 1;
  recent_.push_front({begins_[index], batches_.Get(index)});
  for (Vector& column : recent_.front().batch.columns) column = column.Flatten();
  return recent_.front();
}

void RowStore::Clear() {
  batches_.Clear();
  begins_.clear();
  recent_.clear();
  rows_ = 0;
}

}  // namespace minispark::sql
