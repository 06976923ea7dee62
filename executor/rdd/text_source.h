#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "executor/kernel.h"

namespace minispark::internal {

// The lines that start within a range of one file. A compressed file is always whole.
struct TextPiece {
  std::string path;
  uint64_t file_size = 0;
  uint64_t file_version = 0;
  uint64_t begin = 0;
  uint64_t end = 0;
};
using TextSplit = std::vector<TextPiece>;

// The offset past a UTF-8 byte order mark. Throws for content that would turn into garbage lines.
size_t StartOfText(std::string_view content, const std::string& path);

// Gives lines without their LF, CRLF or CR, and without a leading UTF-8 byte order mark, as views
// into the read buffer. The payload is the splits, one for each partition.
class TextSource : public Source<std::string_view> {
 public:
  explicit TextSource(KernelArgs& args);
  void Compute(TaskContext& task, int partition, Sink<std::string_view>& sink) const override;

 private:
  const std::vector<TextSplit> splits_;
};

}  // namespace minispark::internal
