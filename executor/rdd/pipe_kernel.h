#pragma once

#include <map>

#include "executor/rdd/text_sink.h"

namespace minispark::internal {

struct PipeSpec {
  // For `sh -c`.
  std::string command;
  std::map<std::string, std::string> environment;
};

// A running command. The lines of its output go to `sink`, and those of its errors to the log.
// Destroying it kills it.
class PipeProcess {
 public:
  PipeProcess(TaskContext& task, const PipeSpec& spec, Sink<std::string_view>& sink);
  ~PipeProcess();

  // Takes in output while the command is not ready for more. Once it has closed its input, the
  // bytes are dropped.
  void Write(std::string_view bytes);
  // Takes in the rest of the output. Throws unless the command succeeds.
  void Finish();

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

template <class T>
class PipeKernel : public Source<std::string_view> {
 public:
  explicit PipeKernel(KernelArgs& args)
      : Source(args), parent_(args.Parent<Source<T>>()), spec_(args.Next<PipeSpec>()) {}

  void Compute(TaskContext& task, int partition, Sink<std::string_view>& sink) const override {
    PipeProcess process(task, spec_, sink);
    ByteWriter lines;
    parent_.ForEachBatch(task, partition, [&](std::span<const T> rows) {
      for (const T& row : rows) {
        WriteAsText(lines, row);
        lines.Put('\n');
      }
      if (lines.size() < (64 << 10)) return;
      process.Write(lines.view());
      lines.Clear();
    });
    process.Write(lines.view());
    process.Finish();
  }

 private:
  const Source<T>& parent_;
  const PipeSpec spec_;
};

}  // namespace minispark::internal
