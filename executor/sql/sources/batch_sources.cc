#include "executor/sql/sources/batch_sources.h"

#include <algorithm>

#include "executor/sql/operators/row_operators.h"

namespace minispark::sql {

std::string Pack(const Batch& batch) {
  ByteWriter out;
  out.PutVarint(batch.rows);
  for (const Vector& column : batch.columns) WriteVector(out, column);
  return std::string(out.view());
}

void PackKernel::Compute(TaskContext& task, int partition,
                         internal::Sink<std::string>& sink) const {
  Pull(input_, task, partition, [&](const Batch& batch) {
    const std::string packed = Pack(batch);
    sink.Push({&packed, 1});
  });
}

Batch RddScan::Unpack(std::string_view bytes) const {
  ByteReader in(bytes);
  Batch batch{.rows = static_cast<int>(in.GetVarint())};
  batch.columns.resize(columns_.empty() ? 0 : std::ranges::max(columns_) + 1);
  std::vector<bool> wanted(batch.columns.size());
  for (const int place : columns_) wanted[place] = true;
  for (size_t place = 0; place < wanted.size(); ++place) {
    if (wanted[place]) {
      Read(in, batch.columns[place]);
    } else {
      SkipVector(in);
    }
  }
  return batch;
}

void RddScan::Produce(TaskContext& task, int partition, const Emit& emit) const {
  const int most = BatchRows(task);
  const auto give = [&](const Batch& whole) { EmitInSlices(whole.Select(columns_), most, emit); };
  if (!packed_) return Pull(static_cast<const BatchSource&>(input_), task, partition, give);
  static_cast<const PackedSource&>(input_).ForEachBatch(task, partition,
                                                        [&](std::span<const std::string> batches) {
                                                          for (const std::string& bytes : batches)
                                                            give(Unpack(bytes));
                                                        });
}

}  // namespace minispark::sql
