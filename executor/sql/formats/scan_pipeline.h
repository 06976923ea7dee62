#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "executor/sql/formats/row_set.h"
#include "executor/sql/formats/scan_spec.h"
#include "executor/sql/operator.h"

namespace minispark::sql {

// Gives some rows of a stored column. For each column, a call's rows come after the last call's.
using ReadColumn = std::function<Vector(int column, const RowSet& rows)>;

Vector TakeRows(const Vector& vector, const RowSet& rows);

// Filters the rows of one task of a scan, and emits the rest. It asks for a column only when a
// filter or the output needs it, and only for the rows that are left by then. Filters run in the
// order that has dropped most rows for least work. That order depends on the data alone, so every
// attempt of a task gives the same rows.
class ScanPipeline {
 public:
  // `stages` are the map stages of the node's shuffles.
  ScanPipeline(TaskContext& task, const ScanSpec& spec, const std::vector<int>& stages,
               const Emit& emit);
  ~ScanPipeline();

  void StartPiece(const FilePiece& piece);
  // Takes the rows from 0 to `rows`, which are about `row_bytes` wide. Row 0 has the number
  // `first_index` in its file.
  void Run(int64_t rows, int64_t row_bytes, const ReadColumn& read, int64_t first_index = 0);
  // For rows that are decoded already. Columns that the scan does not use may be unset.
  void Run(const Batch& stored);

  TaskContext& task() const { return task_; }

 private:
  struct Filter;

  void AddConditions();
  void Reorder();
  void Hold(int column, const RowSet& rows, const ReadColumn& read);
  Vector Fetch(int column, const RowSet& rows, const ReadColumn& read) const;
  bool IsNeededAfter(size_t filter, int column) const;
  void Narrow(size_t filter, Indexes passed, RowSet& rows);
  RowSet ApplyFilters(RowSet rows, const ReadColumn& read);
  void EmitRows(const RowSet& rows, int most_rows, const ReadColumn& read);
  void ReleaseAll();

  TaskContext& task_;
  const ScanSpec& spec_;
  const Emit& emit_;
  const int batch_rows_;
  std::vector<std::unique_ptr<Filter>> filters_;
  std::vector<Vector> partition_values_;
  // The bytes of the file that the piece is.
  uint64_t block_start_ = 0;
  uint64_t block_end_ = 0;
  int64_t first_index_ = 0;
  // The columns read so far in this step, for the rows that are left. Those unread are empty.
  Batch held_;
  std::vector<int> held_columns_;
  std::vector<uint32_t> picks_;
  std::vector<uint32_t> passed_keys_;
  double pass_rate_ = 1;
  int64_t steps_ = 0;
};

}  // namespace minispark::sql
