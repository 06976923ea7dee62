#include "executor/sql/formats/parquet/page_stream.h"

#include <arrow/util/compression.h>
#include <arrow/util/crc32.h>

#include <bit>
#include <map>
#include <mutex>

#include "common/huge_pages.h"
#include "executor/sql/formats/parquet/snappy.h"

namespace minispark::sql {
namespace {

constexpr int64_t kSmallestRead = 16 << 10;
// Reading this much past a page mostly brings the next header along.
constexpr int64_t kUsualHeaderBytes = 512;
constexpr int64_t kMaxHeaderBytes = 16 << 20;

// Keeps buffers for the next page, since memory fresh from the system is slow to touch.
class BufferPool {
 public:
  static std::shared_ptr<char> Take(int64_t size) {
    static BufferPool& pool = *new BufferPool;
    const size_t needed = std::max(size, kSmallestRead) + PageBytes::kPadding;
    if (needed > kLargestPooled) {
      std::shared_ptr<char> buffer(new char[needed], std::default_delete<char[]>());
      AdviseHugePages(buffer.get(), needed);
      return buffer;
    }
    // Four sizes from each power of two to the next.
    const size_t step = std::bit_floor(needed) / 4;
    const size_t rounded = (needed + step - 1) / step * step;
    return {pool.Pop(rounded), [rounded](char* buffer) { pool.Push(rounded, buffer); }};
  }

 private:
  static constexpr size_t kLargestPooled = 8 << 20;
  static constexpr size_t kMaxIdleBytes = 24 << 20;

  char* Pop(size_t size) {
    const std::lock_guard lock(mutex_);
    std::vector<std::unique_ptr<char[]>>& idle = idle_[size];
    if (idle.empty()) return new char[size];
    char* buffer = idle.back().release();
    idle.pop_back();
    idle_bytes_ -= size;
    return buffer;
  }

  void Push(size_t size, char* buffer) {
    std::unique_ptr<char[]> owned(buffer);
    const std::lock_guard lock(mutex_);
    // Buffers of sizes that nobody asks for any more must not fill it for good.
    for (auto& [other_size, idle] : idle_) {
      for (; idle_bytes_ > kMaxIdleBytes && !idle.empty(); idle.pop_back())
        idle_bytes_ -= other_size;
    }
    idle_[size].push_back(std::move(owned));
    idle_bytes_ += size;
  }

  std::mutex mutex_;
  std::map<size_t, std::vector<std::unique_ptr<char[]>>> idle_;
  size_t idle_bytes_ = 0;
};

bool Decompress(int codec_type, std::string_view from, char* to, int64_t size) {
  if (codec_type == arrow::Compression::SNAPPY) return DecompressSnappy(from, to, size);
  thread_local std::map<int, std::unique_ptr<arrow::util::Codec>> codecs;
  std::unique_ptr<arrow::util::Codec>& codec = codecs[codec_type];
  if (codec == nullptr) {
    auto made = arrow::util::Codec::Create(static_cast<arrow::Compression::type>(codec_type));
    if (!made.ok()) throw DamagedData(made.status().message());
    codec = *std::move(made);
  }
  const arrow::Result<int64_t> written = codec->Decompress(
      static_cast<int64_t>(from.size()), reinterpret_cast<const uint8_t*>(from.data()), size,
      reinterpret_cast<uint8_t*>(to));
  return written.ok() && *written == size;
}

}  // namespace

std::string_view PageStream::Fetch(int64_t offset, int64_t size) {
  if (offset < 0 || offset > file_.size()) throw DamagedData("A page lies outside the file.");
  if (offset < window_offset_ || offset + size > window_offset_ + std::ssize(window_.bytes)) {
    const int64_t ahead =
        std::min(std::max(size + kUsualHeaderBytes, kSmallestRead), end_ - offset);
    size = std::min(std::max(size, ahead), file_.size() - offset);
    window_ = {};
    const std::shared_ptr<char> buffer = BufferPool::Take(size);
    file_.Read(offset, size, buffer.get());
    window_ = {buffer, {buffer.get(), static_cast<size_t>(size)}};
    window_offset_ = offset;
  }
  return window_.bytes.substr(offset - window_offset_);
}

StoredPage PageStream::Next() {
  if (next_ >= end_) throw DamagedData("Its pages hold fewer rows than the row group.");
  for (int64_t size = 1; size < kMaxHeaderBytes;) {
    const std::string_view bytes = Fetch(next_, size);
    if (const std::optional<PageHeader> header = PageHeader::Parse(bytes)) {
      const StoredPage page{*header, next_ + header->header_bytes};
      next_ = page.offset + header->stored_bytes;
      if (next_ > file_.size()) break;
      return page;
    }
    if (std::ssize(bytes) < size) break;
    size = 4 * std::ssize(bytes);
  }
  throw DamagedData("A page reaches past the end of the file.");
}

PageBytes PageStream::Load(const StoredPage& page) {
  const PageHeader& header = page.header;
  const std::string_view stored =
      Fetch(page.offset, header.stored_bytes).substr(0, header.stored_bytes);
  if (header.checksum &&
      *header.checksum != arrow::internal::crc32(0, stored.data(), stored.size())) {
    throw DamagedData("A page does not match its checksum.");
  }
  const int levels = header.repetition_bytes + header.definition_bytes;
  if (codec_ == arrow::Compression::UNCOMPRESSED || !header.is_compressed ||
      header.uncompressed_bytes == levels) {
    return {window_.owner, stored};
  }
  const std::shared_ptr<char> buffer = BufferPool::Take(header.uncompressed_bytes);
  std::memcpy(buffer.get(), stored.data(), levels);
  if (!Decompress(codec_, stored.substr(levels), buffer.get() + levels,
                  header.uncompressed_bytes - levels)) {
    throw DamagedData("A page does not decompress.");
  }
  if (header.stored_bytes > kSmallestRead) KeepWindowFrom(page.offset + header.stored_bytes);
  return {buffer, {buffer.get(), static_cast<size_t>(header.uncompressed_bytes)}};
}

void PageStream::KeepWindowFrom(int64_t offset) {
  const std::string_view rest = window_.bytes.substr(offset - window_offset_);
  const auto copy = std::make_shared<char[]>(rest.size() + PageBytes::kPadding);
  std::ranges::copy(rest, copy.get());
  window_ = {copy, {copy.get(), rest.size()}};
  window_offset_ = offset;
}

}  // namespace minispark::sql
