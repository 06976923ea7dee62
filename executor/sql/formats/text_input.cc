#include "executor/sql/formats/text_input.h"

#include <absl/strings/ascii.h>
#include <iconv.h>

#include <algorithm>
#include <limits>

#include "common/columnar/sql_error.h"
#include "common/status.h"
#include "common/storage/compression.h"
#include "executor/sql/formats/byte_search.h"
#include "executor/sql/formats/scan_spec.h"
#include "executor/sql/formats/utf8_check.h"

namespace minispark::sql {
namespace {

constexpr size_t kReadBytes = 256 << 10;
constexpr size_t kLongestCharacter = 4;
constexpr char kEncodingAdvice[] =
    " Set the option `encoding`, for instance to windows-1252 or UTF-16.";

// Gives UTF-8. At a byte that is not of its encoding, it gives one that is not UTF-8 either.
class Transcoding : public ByteStream {
 public:
  Transcoding(std::unique_ptr<ByteStream> source, const std::string& encoding)
      : source_(std::move(source)), converter_(iconv_open("UTF-8", encoding.c_str())) {
    if (reinterpret_cast<intptr_t>(converter_) == -1) ThrowUnsupported("the encoding " + encoding);
  }
  ~Transcoding() override { iconv_close(converter_); }

  absl::StatusOr<size_t> Read(char* buffer, size_t size) override {
    char* out = buffer;
    while (out == buffer) {
      const size_t kept = pending_.size();
      pending_.resize(std::max(kept, kReadBytes));
      MS_ASSIGN_OR_RETURN(const size_t added,
                          source_->Read(&pending_[kept], pending_.size() - kept));
      char* in = pending_.data();
      size_t left = kept + added;
      if (left == 0) return 0;
      iconv(converter_, &in, &left, &out, &size);
      if (out == buffer && left > 0 && (errno == EILSEQ || added == 0)) {
        *out++ = '\xFF';
        left = 0;
      }
      pending_ = std::string(in, left);
    }
    return out - buffer;
  }

 private:
  const std::unique_ptr<ByteStream> source_;
  iconv_t converter_;
  std::string pending_;
};

// The text up to the start of its last character, which may be incomplete.
size_t BeforeLastCharacter(std::string_view text) {
  for (size_t back = 1; back <= std::min(kLongestCharacter, text.size()); ++back) {
    if ((text[text.size() - back] & 0xC0) != 0x80) return text.size() - back;
  }
  return text.size();
}

}  // namespace

bool IsCompressed(const FileInfo& file) {
  return ValueOrThrow(CompressionOfPath(file.path)) != Compression::kNone;
}

std::string EncodingOf(const Options& options) {
  const std::string name = absl::AsciiStrToUpper(options.Get("encoding", options.Get("charset")));
  return name == "UTF-8" || name == "UTF8" ? "" : name == "LATIN-1" ? "LATIN1" : name;
}

TextInput::TextInput(const FileInfo& file, const Options& options, uint64_t begin, uint64_t end)
    : file_(file),
      encoding_(EncodingOf(options)),
      stream_(Open(begin, end)),
      bytes_left_(end < file.size ? end - begin : std::numeric_limits<uint64_t>::max()),
      buffer_offset_(begin) {
  ReadMore();
}

TextInput::~TextInput() = default;

std::unique_ptr<ByteStream> TextInput::Open(uint64_t begin, uint64_t end) const {
  std::unique_ptr<ByteStream> stream = InputOrThrow(OpenContent(file_, begin, end));
  if (encoding_.empty()) return stream;
  return std::make_unique<Transcoding>(std::move(stream), encoding_);
}

void TextInput::ReadMore() {
  const size_t kept = buffer_.size() - next_;
  if (kept >= kMaxRecordBytes) {
    Fail(text().data(), "The record is longer than 128 MiB. A quote may be left open.");
  }
  const bool is_start = buffer_offset_ == 0 && buffer_.empty();
  if (next_ > 0) std::memmove(buffer_.data(), buffer_.data() + next_, kept);
  buffer_.Truncate(kept);
  buffer_offset_ += next_;
  checked_ -= std::exchange(next_, 0);
  size_t room = std::max(kReadBytes, std::min(kept, kMaxRecordBytes - kept));
  while (room > kLongestCharacter && !is_last_) {
    const size_t added =
        InputOrThrow(stream_->Read(buffer_.Reserve(room), std::min<uint64_t>(room, bytes_left_)));
    buffer_.Advance(added);
    room -= added;
    bytes_left_ -= added;
    is_last_ = added == 0 || bytes_left_ == 0;
  }
  if (is_start) CheckStart();
  CheckEncoding();
}

void TextInput::CheckStart() {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  const std::string_view start = buffer_.view();
  if (start.starts_with("\x1F\x8B") || start.starts_with("\x28\xB5\x2F\xFD")) {
    Fail(start.data(),
         "It is compressed, not text in some `encoding`. End its name with .gz or .zst.");
  }
  if (start.starts_with("PK\3\4") || start.starts_with("PAR1\x15")) {
    Fail(start.data(), start[1] == 'K' ? "It is a ZIP archive or a workbook, not text."
                                       : "It is a Parquet file, not text.");
  }
  if (start.substr(0, 2).find('\0') != std::string_view::npos) {
    Fail(start.data(), std::string("The text has zero bytes.") + kEncodingAdvice);
  }
  if (start.starts_with(kByteOrderMark)) next_ = checked_ = kByteOrderMark.size();
}

void TextInput::CheckEncoding() {
  std::string_view fresh = buffer_.view().substr(checked_);
  if (!is_last_) fresh = fresh.substr(0, BeforeLastCharacter(fresh));
  checked_ += fresh.size();
  if (IsUtf8(fresh)) return;
  for (size_t end = 0; IsUtf8(fresh.substr(0, end)); end = fresh.find_first_of("\r\n", 1)) {
    fresh.remove_prefix(end);
  }
  Fail(fresh.data() + std::min(fresh.size(), fresh.find_first_not_of("\r\n")),
       "The text is not " + (encoding_.empty() ? "UTF-8" : encoding_) + "." + kEncodingAdvice);
}

std::optional<std::string_view> TextInput::NextLine(std::string_view separator) {
  for (;; ReadMore()) {
    const std::string_view rest = text();
    size_t end = separator.empty() ? 0 : std::min(rest.size(), rest.find(separator));
    size_t gap = separator.size();
    if (separator.empty()) {
      const auto is_break = [](auto byte) { return (byte == '\n') | (byte == '\r'); };
      end = FindByte(rest.begin(), rest.end(), is_break) - rest.begin();
      gap = rest.substr(end).starts_with("\r\n") ? 2 : 1;
    }
    if (end + gap >= rest.size() && !is_last_) continue;
    if (rest.empty()) return std::nullopt;
    Consume(std::min(rest.size(), end + gap));
    return rest.substr(0, end);
  }
}

std::string TextInput::PlaceOf(const char* at) const {
  const std::unique_ptr<ByteStream> stream = Open(0, 0);
  std::string block(kReadBytes, '\0');
  int64_t line = 1;
  char last = 0;
  for (uint64_t left = buffer_offset_ + (at - buffer_.data()); left > 0;) {
    const size_t size =
        std::min<uint64_t>(left, InputOrThrow(stream->Read(block.data(), block.size())));
    if (size == 0) break;
    for (const char c : std::string_view(block.data(), size)) {
      if (c == '\r' || (c == '\n' && last != '\r')) ++line;
      last = c;
    }
    left -= size;
  }
  return file_.path + ", line " + std::to_string(line);
}

void TextInput::Fail(const char* at, const std::string& cause) const {
  ThrowUnreadable(PlaceOf(at), cause);
}

}  // namespace minispark::sql
