#include "executor/sql/formats/file_scan.h"

#include <exception>

#include "common/error.h"
#include "executor/sql/formats/orc/reader.h"
#include "executor/sql/formats/parquet/reader.h"
#include "executor/sql/formats/record_reader.h"
#include "executor/sql/formats/scan_pipeline.h"

namespace minispark::sql {
namespace {

void ScanPiece(const ScanSpec& spec, const FilePiece& piece, ScanPipeline& pipeline) {
  pipeline.StartPiece(piece);
  if (spec.format == Format::kParquet) return ScanParquet(spec, piece, pipeline);
  if (spec.format == Format::kOrc) return ScanOrc(spec, piece, pipeline);
  TaskContext& task = pipeline.task();
  task.metrics.input_bytes += static_cast<int64_t>(piece.end - piece.begin);
  ReadRecords(spec, piece, BatchRows(task), [&](const Batch& batch) { pipeline.Run(batch); });
}

}  // namespace

FileScan::FileScan(internal::KernelArgs& args)
    : Operator(args), spec_(args.Next<ScanSpec>()), stages_(args.shuffles) {}

void FileScan::Produce(TaskContext& task, int partition, const Emit& emit) const {
  const FileSplit& split = spec_.splits[partition];
  if (split.empty()) return;
  // What later operators throw is not the file's fault, and must not be ignored.
  struct Downstream {
    std::exception_ptr error;
  };
  const Emit guarded = [&](const Batch& batch) {
    try {
      emit(batch);
    } catch (const Error&) {
      throw Downstream{std::current_exception()};
    }
  };
  ScanPipeline pipeline(task, spec_, stages_, guarded);
  try {
    for (const FilePiece& piece : split) {
      ReadUnlessIgnored(spec_.files[piece.file].info, spec_.options,
                        [&] { ScanPiece(spec_, piece, pipeline); });
    }
  } catch (const Downstream& downstream) {
    std::rethrow_exception(downstream.error);
  }
}

}  // namespace minispark::sql
