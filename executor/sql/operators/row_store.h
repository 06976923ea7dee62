#pragma once

#include <list>

#include "executor/sql/batch_store.h"

namespace minispark::sql {

// Numbered rows in bounded memory. Reading is fast for a few readers that each move forward.
class RowStore {
 public:
  // A batch, and the numbers of its rows.
  struct Piece {
    bool Has(int64_t row) const { return row >= begin && row < begin + batch.rows; }

    int64_t begin = 0;
    Batch batch;
  };

  explicit RowStore(TaskContext& task) : batches_(task) {}

  void Add(const Batch& batch);
  // Its vectors are flat. It is valid until the next call of any method.
  const Piece& PieceWith(int64_t row) {
    return !recent_.empty() && recent_.front().Has(row) ? recent_.front() : Load(row);
  }
  // Of the first column.
  template <class T>
  const T& At(int64_t row) {
    const Piece& piece = PieceWith(row);
    return piece.batch.columns[0].data<T>()[row - piece.begin];
  }
  int64_t rows() const { return rows_; }
  void Clear();

 private:
  const Piece& Load(int64_t row);

  BatchStore batches_;
  std::vector<int64_t> begins_;
  int64_t rows_ = 0;
  // The latest first.
  std::list<Piece> recent_;
};

}  // namespace minispark::sql
