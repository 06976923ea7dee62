#include "executor/sql/formats/file_scan.h"

#include "executor/sql/formats/parquet/reader.h"
#include "executor/sql/formats/record_reader.h"
#include "executor/sql/formats/scan_pipeline.h"

namespace minispark::sql {

FileScan::FileScan(internal::KernelArgs& args)
    : Operator(args), spec_(args.Next<ScanSpec>()), stages_(args.shuffles) {}

void FileScan::Produce(TaskContext& task, int partition, const Emit& emit) const {
  const FileSplit& split = spec_.splits[partition];
  if (split.empty()) return;
  ScanPipeline pipeline(task, spec_, stages_, emit);
  for (const FilePiece& piece : split) {
    pipeline.StartFile(spec_.files[piece.file]);
    if (spec_.format == Format::kParquet) {
      ScanParquet(spec_, piece, pipeline);
    } else {
      task.metrics.input_bytes += static_cast<int64_t>(piece.end - piece.begin);
      ReadRecords(spec_, piece, BatchRows(task), [&](const Batch& batch) { pipeline.Run(batch); });
    }
  }
}

}  // namespace minispark::sql
