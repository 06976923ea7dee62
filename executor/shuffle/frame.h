// Shuffle, spill and cache files are series of frames. A frame is a header (checksum, stored size,
// size before compression or 0, row count) and opaque bytes.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "common/serialization/bytes.h"
#include "executor/task_context.h"

namespace minispark {

class File;

// One frame in memory. Loading another reuses its buffer.
class Frame {
 public:
  static constexpr size_t kHeaderBytes = 20;

  // Appends a whole uncompressed frame.
  static void Encode(std::string_view payload, uint32_t rows, ByteWriter& out);
  // Of the frame that starts with this header, or 0 if no frame could have it.
  static size_t LengthOf(std::string_view header);

  // Room for a stored frame of `length` bytes, to be filled before `Verify`.
  char* Prepare(size_t length);
  // Checks length and checksum, and decompresses. False if the frame is damaged.
  [[nodiscard]] bool Verify();
  // Both of the above. Throws.
  void Load(const File& file, Extent extent);
  // Instead: stands for bytes that the caller keeps, with their padding.
  void View(std::string_view payload, uint32_t rows) {
    payload_ = payload;
    rows_ = rows;
  }

  // At least 16 bytes after it may be read.
  std::string_view payload() const { return payload_; }
  uint32_t rows() const { return rows_; }

 private:
  ByteWriter stored_;
  ByteWriter expanded_;
  std::string_view payload_;
  uint32_t rows_ = 0;
};

// For a scratch file that fails its checksum.
[[noreturn]] void ThrowDamaged(const File& file, uint64_t offset);

struct FrameRef {
  // Of a shuffle: the worker among those that the reader knows, and the file.
  uint32_t worker = 0;
  int64_t map_task = 0;
  Extent extent;
};

// Gives verified frames in an order that is known ahead.
class FrameSource {
 public:
  virtual void Request(std::vector<FrameRef> frames) = 0;
  // False once all that were requested are given.
  virtual bool Next(Frame& frame) = 0;

 protected:
  ~FrameSource() = default;
};

// Writes frames to a new file. Errors are thrown.
class FrameWriter {
 public:
  // The task's map output. The file is created by the first write, and removed again unless `Close`
  // succeeds.
  static FrameWriter ForShuffle(TaskContext& task);
  // Likewise, at any path.
  static FrameWriter ForCache(TaskContext& task, std::string path);
  // A file that vanishes with the writer.
  static FrameWriter ForSpill(TaskContext& task);

  FrameWriter(FrameWriter&&) noexcept;
  ~FrameWriter();

  Extent Append(std::string_view payload, uint32_t rows);

  // Of a spill: writes out what is buffered, so that frames can be loaded from the result.
  const File& FlushedFile();
  // Of the others.
  void Close();
  // Of all frames so far.
  uint64_t digest() const { return digest_; }

 private:
  FrameWriter(TaskContext& task, std::string path, bool compress, int64_t& bytes_metric);

  std::string_view Compress(std::string_view payload);
  void Write(std::string_view bytes);
  void Flush();

  TaskContext& task_;
  const std::string path_;
  const bool compress_;
  int64_t& bytes_metric_;
  std::unique_ptr<File> file_;
  ByteWriter buffer_;
  ByteWriter compressed_;
  uint64_t size_ = 0;
  uint64_t digest_ = 0;
  int frames_to_leave_plain_ = 0;
};

}  // namespace minispark
