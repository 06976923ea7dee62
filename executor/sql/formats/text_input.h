#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "common/serialization/bytes.h"
#include "common/storage/file_info.h"
#include "executor/sql/formats/options.h"

namespace minispark {
class ByteStream;
}

namespace minispark::sql {

inline constexpr size_t kMaxRecordBytes = 128 << 20;

bool IsCompressed(const FileInfo& file);
// What the option `encoding` names, as iconv spells it. Empty for UTF-8.
std::string EncodingOf(const Options& options);
inline bool IsTranscoded(const Options& options) { return !EncodingOf(options).empty(); }

// A window that moves through a file's text: decompressed, in valid UTF-8, and without a byte order
// mark. Throws SqlError.
class TextInput {
 public:
  // The stored bytes from `begin` to `end`. A compressed or transcoded file must be read whole.
  TextInput(const FileInfo& file, const Options& options, uint64_t begin, uint64_t end);
  ~TextInput();

  std::string_view text() const { return {buffer_.data() + next_, checked_ - next_}; }
  // Whether nothing follows the text.
  bool is_last() const { return is_last_; }
  // Where the text starts.
  uint64_t offset() const { return buffer_offset_ + next_; }

  void Consume(size_t bytes) { next_ += bytes; }
  // Lengthens the text, which moves. Throws if it is as long as a record may be.
  void ReadMore();

  // The next line, which ends with `separator` or, if that is empty, with LF, CRLF or CR.
  std::optional<std::string_view> NextLine(std::string_view separator);

  // "FILE, line N", for a place in the window. It reads the file up to there.
  std::string PlaceOf(const char* at) const;
  // `cause` is a sentence.
  [[noreturn]] void Fail(const char* at, const std::string& cause) const;

 private:
  std::unique_ptr<ByteStream> Open(uint64_t begin, uint64_t end) const;
  void CheckStart();
  void CheckEncoding();

  const FileInfo file_;
  const std::string encoding_;
  std::unique_ptr<ByteStream> stream_;
  uint64_t bytes_left_;
  ByteWriter buffer_;
  uint64_t buffer_offset_;
  size_t next_ = 0;
  size_t checked_ = 0;
  bool is_last_ = false;
};

}  // namespace minispark::sql
