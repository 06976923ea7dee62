// The kernels of Python's RDDs. Their rows are frames: bytes that only Python reads, and that each
// hold many of the user's rows.
#pragma once

#include "executor/kernel.h"
#include "executor/python/run.h"

namespace minispark::python {

using Frames = internal::Source<std::string>;

// Runs a function on the frames of its parents, which it reads in turn. The payload is the
// function, and for a cartesian product the partitions of the first parent, else 0.
class FunctionKernel : public Frames {
 public:
  explicit FunctionKernel(internal::KernelArgs& args)
      : Source(args),
        inputs_(args.parents),
        function_(args.Next<Function>()),
        width_(args.Next<int>()) {}

  void Compute(TaskContext& task, int partition, internal::Sink<std::string>& sink) const override;

 private:
  const std::vector<const Kernel*> inputs_;
  const Function function_;
  const int width_;
};

// Frames of lines, with a line feed between each two.
class LinesKernel : public Frames {
 public:
  explicit LinesKernel(internal::KernelArgs& args)
      : Source(args), lines_(args.Parent<internal::Source<std::string_view>>()) {}

  void Compute(TaskContext& task, int partition, internal::Sink<std::string>& sink) const override;

 private:
  const internal::Source<std::string_view>& lines_;
};

// A frame for each file: its path, a NUL and its content.
class FilesKernel : public Frames {
 public:
  using NamedFile = std::pair<std::string_view, std::string_view>;

  explicit FilesKernel(internal::KernelArgs& args)
      : Source(args), files_(args.Parent<internal::Source<NamedFile>>()) {}

  void Compute(TaskContext& task, int partition, internal::Sink<std::string>& sink) const override;

 private:
  const internal::Source<NamedFile>& files_;
};

// Each frame ends in the number of its reducer, as a uint32_t. The payload is how many there are.
class FrameShuffleWriter : public internal::TaskKernel {
 public:
  explicit FrameShuffleWriter(internal::KernelArgs& args)
      : TaskKernel(args), frames_(args.Parent<Frames>()), reducers_(args.Next<int>()) {}

  void Run(TaskContext& task, int partition) const override;

 private:
  const Frames& frames_;
  const int reducers_;
};

class FrameShuffleReader : public Frames {
 public:
  explicit FrameShuffleReader(internal::KernelArgs& args)
      : Source(args), stage_(args.shuffles.at(0)) {}

  void Compute(TaskContext& task, int partition, internal::Sink<std::string>& sink) const override;

 private:
  const int stage_;
};

}  // namespace minispark::python
