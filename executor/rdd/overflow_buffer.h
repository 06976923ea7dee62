#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "common/serialization/bytes.h"
#include "executor/task_context.h"

namespace minispark {

class File;

// Contiguous bytes of any size in bounded memory: past a limit they go to a scratch file, which is
// then verified and mapped.
class OverflowBuffer {
 public:
  explicit OverflowBuffer(TaskContext& task);
  ~OverflowBuffer();

  void Append(std::string_view bytes) {
    if (memory_.size() + bytes.size() > limit_) return Overflow(bytes);
    memory_.Append(bytes);
  }
  size_t size() const { return file_size_ + memory_.size(); }

  // Ends appending. The result is valid until `Clear`.
  std::string_view Seal();
  // After `Seal`, for reads at random: valid until the next call too. Unlike the mapping, it does
  // not leave pages in memory.
  std::string_view Read(Extent extent);
  void Clear();

 private:
  struct Part {
    size_t size;
    uint64_t checksum;
  };

  // Writes out what is in memory, and then `more`.
  void Overflow(std::string_view more);
  void WriteOut(std::string_view bytes);
  void Verify();

  TaskContext& task_;
  Reservation reservation_;
  const size_t limit_;
  ByteWriter memory_;
  std::unique_ptr<File> file_;
  size_t file_size_ = 0;
  std::vector<Part> parts_;
  std::string_view mapped_;
};

}  // namespace minispark
