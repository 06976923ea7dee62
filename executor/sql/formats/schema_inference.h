// Finds the columns of CSV, JSON and XML files, piece by piece.
#pragma once

#include "executor/kernel.h"
#include "executor/sql/formats/scan_spec.h"

namespace minispark::sql {

// These widen `schema`. Until it is finished, void is the type of what has had no value.
void InferFrom(const ScanSpec& spec, const FilePiece& piece, Schema& schema);
void MergeInferred(const ScanSpec& spec, const Schema& more, Schema& schema);
Schema FinishInference(const ScanSpec& spec, const Schema& schema);
// How CSV and XML are finished.
Schema VoidAsString(const Schema& schema);

// What one split tells. The payload is a ScanSpec.
class SchemaSource : public internal::Kernel {
 public:
  explicit SchemaSource(internal::KernelArgs& args);
  Schema Infer(const TaskContext& task, int partition) const;

 private:
  const ScanSpec spec_;
};

// Makes that the task's result.
class CollectSchema : public internal::TaskKernel {
 public:
  explicit CollectSchema(internal::KernelArgs& args)
      : TaskKernel(args), source_(args.Parent<SchemaSource>()) {}
  void Run(TaskContext& task, int partition) const override;

 private:
  const SchemaSource& source_;
};

}  // namespace minispark::sql
