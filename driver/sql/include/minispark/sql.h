// All that a job with SQL or DataFrames needs. Link it with minispark::sql.
#pragma once

#include <minispark.h>

#include "driver/sql/api/session.h"
#include "executor/sql/sources/struct_rows.h"

namespace minispark::sql {

template <class T>
DataFrame Session::CreateDataFrame(const std::vector<T>& rows, const Names& names) const {
  constexpr int kBatchRows = 2048;
  std::vector<Batch> batches;
  RowBatcher<T> batcher(kBatchRows, [&](const Batch& batch) { batches.push_back(batch); });
  for (const T& row : rows) batcher.Add(row);
  batcher.Flush();
  return CreateDataFrame(Named(SchemaOf<T>(), names), batches);
}

template <class T>
DataFrame Session::CreateDataFrame(const Rdd<T>& rows, const Names& names) const {
  return FromNode(rows.node(), internal::kKernelId<RowsToBatches<T>>, Named(SchemaOf<T>(), names));
}

template <class T>
std::vector<T> DataFrame::Collect(Where where) const {
  static_assert(!internal::HasViews<T>, "A collected row must own its text. Use std::string.");
  std::vector<T> rows;
  for (const Batch& batch : StoredAs(SchemaOf<T>()).CollectBatches(where)) {
    for (int index = 0; index < batch.rows; ++index) rows.push_back(ReadRow<T>(batch, index));
  }
  return rows;
}

template <class T>
Rdd<T> DataFrame::ToRdd(Where where) const {
  return Rdd<T>(StoredAs(SchemaOf<T>()).ToNode(internal::kKernelId<BatchesToRows<T>>, where));
}

}  // namespace minispark::sql
