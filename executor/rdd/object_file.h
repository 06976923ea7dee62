// Object files and checkpoints. docs/formats.md has the layout, which is stored data.
#pragma once

#include <functional>

#include "executor/rdd/batcher.h"
#include "executor/rdd/text_sink.h"
#include "executor/rdd/text_source.h"
#include "executor/shuffle/frame.h"

namespace minispark::internal {

// Names a type by its serialized form, as "(text,[i64])", so types that are stored alike agree.
template <class T, int kDepth = 12>
std::string TypeSignature() {
  if constexpr (kDepth == 0) {
    return "...";
  } else if constexpr (std::is_enum_v<T>) {
    return TypeSignature<std::underlying_type_t<T>>();
  } else if constexpr (std::same_as<T, bool> || std::same_as<T, char>) {
    return std::same_as<T, bool> ? "bool" : "char";
  } else if constexpr (Number<T>) {
    const char* kind = std::is_floating_point_v<T> ? "f" : std::is_signed_v<T> ? "i" : "u";
    return kind + std::to_string(8 * sizeof(T));
  } else if constexpr (Text<T>) {
    return "text";
  } else if constexpr (Optional<T>) {
    return TypeSignature<Element<T>, kDepth - 1>() + "?";
  } else if constexpr (Array<T>) {
    return TypeSignature<Element<T>, kDepth - 1>() + "*" + std::to_string(std::tuple_size_v<T>);
  } else if constexpr (Container<T> || GroupView<T>) {
    return "[" + TypeSignature<Element<T>, kDepth - 1>() + "]";
  } else if constexpr (Record<T>) {
    return []<class... Parts>(std::tuple<Parts...>*) {
      std::string fields;
      ((fields += "," + TypeSignature<std::remove_cvref_t<Parts>, kDepth - 1>()), ...);
      return "(" + fields.erase(0, 1) + ")";
    }(static_cast<decltype(Tie(std::declval<T&>()))*>(nullptr));
  } else {
    RefuseType<T>();
  }
}

struct ObjectHeader {
  std::string type;
  // Which of how many files of one save this is.
  uint32_t part = 0;
  uint32_t parts = 0;
};

class ObjectWriter {
 public:
  ObjectWriter(TaskContext& task, const StagingSpec& spec, const ObjectHeader& header);

  template <class T>
  void Add(const T& row) {
    Write(frame_, row);
    if (++frame_rows_ >= kFrameBytes || frame_.size() >= kFrameBytes) EndFrame();
  }
  void Commit();

 private:
  static constexpr size_t kFrameBytes = 128 << 10;

  void EndFrame();

  TaskContext& task_;
  PartFile file_;
  ByteWriter frame_;
  uint32_t frame_rows_ = 0;
  uint64_t rows_ = 0;
};

// Checks the file's version and gives its header. With `consume`, also calls that on each frame of
// rows, and checks that the file is whole. Throws.
ObjectHeader ReadObjectFile(const TextPiece& file,
                            const std::function<void(const Frame&)>& consume = nullptr);

template <class T>
class SaveObjectsKernel : public TaskKernel {
 public:
  explicit SaveObjectsKernel(KernelArgs& args)
      : TaskKernel(args), parent_(args.Parent<Source<T>>()), spec_(args.Next<StagingSpec>()) {}

  void Run(TaskContext& task, int partition) const override {
    ObjectWriter writer(task, spec_,
                        {TypeSignature<T>(), static_cast<uint32_t>(partition), spec_.parts});
    parent_.ForEachBatch(task, partition, [&](std::span<const T> rows) {
      for (const T& row : rows) writer.Add(row);
    });
    writer.Commit();
  }

 private:
  const Source<T>& parent_;
  const StagingSpec spec_;
};

// The payload is one file for each partition.
template <class T>
class ObjectSource : public Source<T> {
 public:
  explicit ObjectSource(KernelArgs& args) : Source<T>(args), files_(args.Next<TextSplit>()) {}

  void Compute(TaskContext& task, int partition, Sink<T>& sink) const override {
    RowDecoder<T> decoder;
    task.metrics.input_bytes += files_[partition].file_size;
    ReadObjectFile(files_[partition], [&](const Frame& frame) {
      task.StopIfKilled();
      task.metrics.input_rows += frame.rows();
      decoder.Decode(frame.payload(), frame.rows(), [&](auto rows) { sink.Push(rows); });
    });
  }

 private:
  const TextSplit files_;
};

}  // namespace minispark::internal
