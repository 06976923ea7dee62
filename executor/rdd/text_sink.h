// Rows as lines of text.
#pragma once

#include <charconv>
#include <memory>

#include "common/storage/write_options.h"
#include "executor/kernel.h"

namespace minispark {

class OutputFile;

namespace internal {

// Texts as they are, numbers in their shortest exact form, records as "(a,b)", sequences as
// "[a,b]", and an empty optional as "null".
template <class T>
void WriteAsText(ByteWriter& out, const T& value) {
  constexpr size_t kMaxNumberLength = 32;
  if constexpr (Text<T>) {
    out.Append(value);
  } else if constexpr (std::same_as<T, bool>) {
    out.Append(value ? "true" : "false");
  } else if constexpr (std::same_as<T, char>) {
    out.Put(value);
  } else if constexpr (std::is_enum_v<T>) {
    WriteAsText(out, +static_cast<std::underlying_type_t<T>>(value));
  } else if constexpr (Number<T>) {
    char* at = out.Reserve(kMaxNumberLength);
    out.Advance(std::to_chars(at, at + kMaxNumberLength, value).ptr - at);
  } else if constexpr (Optional<T>) {
    value ? WriteAsText(out, *value) : out.Append("null");
  } else if constexpr (Record<T> || Sequence<T> || GroupView<T>) {
    out.Put(Record<T> ? '(' : '[');
    bool first = true;
    ForEachPart(value, [&](const auto& part) {
      if (!std::exchange(first, false)) out.Put(',');
      WriteAsText(out, part);
    });
    out.Put(Record<T> ? ')' : ']');
  } else {
    RefuseType<T>();
  }
}

// Where the tasks of one save write.
struct StagingSpec {
  std::string folder;
  Compression compression = Compression::kNone;
  uint32_t parts = 0;
  Durability durability = Durability::kCached;
};

// One attempt's file in the staging folder. Its name becomes the task's result, and the driver
// publishes the files of the attempts that counted.
class PartFile {
 public:
  PartFile(TaskContext& task, const StagingSpec& spec);
  ~PartFile();

  // Append here, and call `WriteIfFull` after each row.
  ByteWriter& buffer() { return buffer_; }
  void WriteIfFull() {
    if (buffer_.size() >= kWriteBytes) Write(buffer_.size() / kWriteBytes * kWriteBytes);
  }
  void Commit();

 private:
  static constexpr size_t kWriteBytes = 256 << 10;

  void Write(size_t size);

  TaskContext& task_;
  const std::string name_;
  std::unique_ptr<OutputFile> file_;
  ByteWriter buffer_;
};

template <class T>
class SaveTextKernel : public TaskKernel {
 public:
  explicit SaveTextKernel(KernelArgs& args)
      : TaskKernel(args), parent_(args.Parent<Source<T>>()), spec_(args.Next<StagingSpec>()) {}

  void Run(TaskContext& task, int partition) const override {
    PartFile file(task, spec_);
    parent_.ForEachBatch(task, partition, [&](std::span<const T> rows) {
      for (const T& row : rows) {
        WriteAsText(file.buffer(), row);
        file.buffer().Put('\n');
        file.WriteIfFull();
      }
      task.metrics.output_rows += rows.size();
    });
    file.Commit();
  }

 private:
  const Source<T>& parent_;
  const StagingSpec spec_;
};

}  // namespace internal
}  // namespace minispark
