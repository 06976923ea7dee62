#include "executor/rdd/text_source.h"

#include <bit>

#include "common/status.h"
#include "common/storage/compression.h"
#include "executor/rdd/batcher.h"
#include "executor/rdd/byte_masks.h"

namespace minispark::internal {
namespace {

// Small enough to stay in the second-level cache while the pipeline works on it.
constexpr size_t kReadBytes = 128 << 10;
constexpr size_t kBlock = 64;

class LineReader {
 public:
  LineReader(TaskContext& task, Sink<std::string_view>& sink) : task_(task), out_(task, sink) {}

  void Read(const TextPiece& piece) {
    const bool plain = InputOrThrow(CompressionOfPath(piece.path)) == Compression::kNone;
    // The byte before the range says whether a line starts at its first.
    base_ = piece.begin == 0 ? 0 : piece.begin - 1;
    end_ = plain ? piece.end : std::numeric_limits<uint64_t>::max();
    skipping_ = piece.begin > 0;
    after_return_ = false;
    buffer_.Clear();
    const auto content = InputOrThrow(OpenContent({piece.path, piece.file_size, piece.file_version},
                                                  base_, piece.end + kReadBytes));

    size_t scanned = 0;
    for (bool first = piece.begin == 0; base_ < end_; first = false) {
      if (!Fill(*content)) {
        if (!buffer_.empty() && !skipping_) Give(buffer_.view());
        break;
      }
      size_t line_start = first ? StartOfText(buffer_.view(), piece.path) : 0;
      line_start = Scan(line_start, scanned, /*at_file_start=*/first);
      out_.Flush();
      Discard(skipping_ ? buffer_.size() : line_start);
      scanned = buffer_.size();
      if (scanned > kMaxRowBytes) {
        throw PermanentError(absl::StrFormat(
            "The line at byte %d of %s is longer than the limit of 1 GiB.", base_, piece.path));
      }
    }
    out_.Flush();
  }

 private:
  // False at the end of the file.
  bool Fill(ByteStream& content) {
    char* room = buffer_.Reserve(kReadBytes + kBlock);
    size_t size = 0;
    for (size_t count = 1; count > 0 && size < kReadBytes; size += count) {
      count = InputOrThrow(content.Read(room + size, kReadBytes - size));
    }
    std::memset(room + size, 0, kBlock);
    buffer_.Advance(size);
    return size > 0;
  }

  // Gives the lines that end in the bytes from `from` on, and returns where the next one starts.
  size_t Scan(size_t line_start, size_t from, bool at_file_start) {
    const char* text = buffer_.data();
    const size_t size = buffer_.size();
    if (std::exchange(after_return_, false) && text[0] == '\n') line_start = 1;
    // A byte order mark belongs to the first line, which so starts in the file's first range.
    if (at_file_start && end_ <= line_start) end_ = line_start + 1;
    const uint64_t limit = end_ - base_;

    std::array<uint64_t, kReadBytes / kBlock> masks;
    const size_t blocks = (size - from + kBlock - 1) / kBlock;
    MarkLineBreaks(text + from, blocks, masks.data());
    for (size_t block = 0; block < blocks; ++block) {
      for (uint64_t mask = masks[block]; mask != 0; mask &= mask - 1) {
        const size_t at = from + block * kBlock + std::countr_zero(mask);
        if (at < line_start) continue;
        if (line_start >= limit) return line_start;
        if (!std::exchange(skipping_, false)) Give({text + line_start, at - line_start});
        line_start = at + 1;
        if (text[at] == '\r') {
          after_return_ = line_start == size;
          line_start += text[line_start] == '\n';
        }
      }
    }
    return line_start;
  }

  void Give(std::string_view line) {
    ++task_.metrics.input_rows;
    out_.Add(line);
  }

  void Discard(size_t size) {
    if (size == 0) return;
    std::memmove(buffer_.data(), buffer_.data() + size, buffer_.size() - size);
    buffer_.Truncate(buffer_.size() - size);
    base_ += size;
  }

  TaskContext& task_;
  Batcher<std::string_view> out_;
  // From the start of the unfinished line on.
  ByteWriter buffer_;
  // The offsets in the content of the buffer's first byte, and of the range's end.
  uint64_t base_ = 0;
  uint64_t end_ = 0;
  // The unfinished line started before the range.
  bool skipping_ = false;
  // The last read ended in CR, so an LF that comes next belongs to it.
  bool after_return_ = false;
};

}  // namespace

size_t StartOfText(std::string_view content, const std::string& path) {
  if (content.starts_with("\xFF\xFE") || content.starts_with("\xFE\xFF")) {
    throw PermanentError(
        path + " is UTF-16 text. Convert it first, for instance with iconv -f UTF-16 -t UTF-8.");
  }
  if (content.starts_with("\x1F\x8B\x08")) {
    throw PermanentError(path + " holds gzip data. Give it the extension .gz, once.");
  }
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  return content.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0;
}

TextSource::TextSource(KernelArgs& args)
    : Source(args), splits_(args.Next<std::vector<TextSplit>>()) {}

void TextSource::Compute(TaskContext& task, int partition, Sink<std::string_view>& sink) const {
  LineReader reader(task, sink);
  for (const TextPiece& piece : splits_[partition]) {
    task.metrics.input_bytes += piece.end - piece.begin;
    reader.Read(piece);
  }
}

}  // namespace minispark::internal
