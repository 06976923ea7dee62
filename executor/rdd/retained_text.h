#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "common/serialization/bytes.h"
#include "executor/memory/page_buffer.h"

namespace minispark {

class File;
class TaskContext;

// Text that keeps its address for as long as this object lives, in bounded memory: older text is
// written to a scratch file, which is mapped in its place.
class RetainedText {
 public:
  explicit RetainedText(TaskContext& task);
  ~RetainedText();

  std::string_view Copy(std::string_view text) {
    if (static_cast<size_t>(end_ - next_) < text.size()) [[unlikely]] {
      AddChunk(text.size());
    }
    CopyBytes(next_, text.data(), text.size());
    return {std::exchange(next_, next_ + text.size()), text.size()};
  }

  bool Covers(std::string_view text) const;

 private:
  void AddChunk(size_t at_least);

  TaskContext& task_;
  // Serves small partitions, so that nothing is mapped or written for them.
  PageBuffer first_;
  std::vector<std::string_view> chunks_;
  std::unique_ptr<File> file_;
  size_t file_size_ = 0;
  char* next_ = nullptr;
  char* end_ = nullptr;
};

}  // namespace minispark
