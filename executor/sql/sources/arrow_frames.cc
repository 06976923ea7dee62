#include "executor/sql/sources/arrow_frames.h"

#include "executor/sql/formats/arrow_stream.h"

namespace minispark::sql {

void BatchesToArrow::Compute(TaskContext& task, int partition,
                             internal::Sink<std::string>& sink) const {
  // As Spark's batches for pandas.
  constexpr int64_t kFrameRows = 10'000;
  PullInRuns(input_, task, partition, kFrameRows,
             [&](std::span<const Batch> batches, int64_t /*rows*/) {
               ByteWriter stream;
               WriteArrowStream(schema_, batches, stream);
               const std::string frame(stream.view());
               sink.Push({&frame, 1});
             });
}

void ArrowToBatches::Compute(TaskContext& task, int partition, internal::Sink<Batch>& sink) const {
  input_.ForEachBatch(task, partition, [&](std::span<const std::string> frames) {
    for (const std::string& frame : frames) sink.Push(ReadArrowStream(frame, schema_).batches);
  });
}

}  // namespace minispark::sql
