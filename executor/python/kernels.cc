#include "executor/python/kernels.h"

#include "common/units.h"
#include "executor/shuffle/bucket_writer.h"
#include "executor/shuffle/shuffle_reader.h"

namespace minispark::python {
namespace {

constexpr size_t kTextFrameBytes = 128 * kKiB;

void Push(const std::string& frame, internal::Sink<std::string>& sink) { sink.Push({&frame, 1}); }

}  // namespace

void FunctionKernel::Compute(TaskContext& task, int partition,
                             internal::Sink<std::string>& sink) const {
  python::Run run(task, function_, partition, task.NewScope(node(), partition),
                  [&](const std::string& frame) { Push(frame, sink); });
  for (int input = 0; input < inputs_.size(); ++input) {
    if (!run.Wants(input)) continue;
    const int read = width_ == 0 ? partition : input == 0 ? partition % width_ : partition / width_;
    bool has_enough = false;
    try {
      static_cast<const Frames&>(*inputs_[input])
          .ForEachBatch(task, read, [&](std::span<const std::string> frames) {
            for (const std::string& frame : frames) {
              run.Give(frame);
              has_enough = !run.Wants(input);
              if (has_enough) throw StopCompute();
            }
          });
    } catch (const StopCompute&) {
      if (!has_enough) throw;
    }
    while (run.Wants(input)) run.EndInput();
  }
  run.Wants(-1);
}

void LinesKernel::Compute(TaskContext& task, int partition,
                          internal::Sink<std::string>& sink) const {
  std::string frame;
  const auto flush = [&] {
    frame.pop_back();
    Push(frame, sink);
    frame.clear();
  };
  lines_.ForEachBatch(task, partition, [&](std::span<const std::string_view> lines) {
    for (const std::string_view line : lines) {
      frame.append(line) += '\n';
      if (frame.size() >= kTextFrameBytes) flush();
    }
  });
  if (!frame.empty()) flush();
}

void FilesKernel::Compute(TaskContext& task, int partition,
                          internal::Sink<std::string>& sink) const {
  files_.ForEachBatch(task, partition, [&](std::span<const NamedFile> files) {
    for (const auto& [path, content] : files)
      Push((std::string(path) + '\0').append(content), sink);
  });
}

void FrameShuffleWriter::Run(TaskContext& task, int partition) const {
  BucketWriter buckets(task, reducers_);
  frames_.ForEachBatch(task, partition, [&](std::span<const std::string> frames) {
    for (const std::string_view frame : frames) {
      ByteReader in(frame);
      const std::string_view rows = in.Take(frame.size() - sizeof(uint32_t));
      buckets.Add(in.Get<uint32_t>() % reducers_, [&](ByteWriter& out) { out.PutText(rows); });
    }
  });
  buckets.Commit();
}

void FrameShuffleReader::Compute(TaskContext& task, int partition,
                                 internal::Sink<std::string>& sink) const {
  ShuffleReader(task, ShuffleRange::Reducer(stage_, partition))
      .ForEachFrame([&](const Frame& frame) {
        for (ByteReader in(frame.payload()); !in.empty();) Push(std::string(in.GetText()), sink);
      });
}

}  // namespace minispark::python
