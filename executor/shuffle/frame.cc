#include "executor/shuffle/frame.h"

#include <lz4.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/file.h"
#include "common/serialization/hash.h"
#include "common/state_dir.h"
#include "common/status.h"
#include "executor/environment.h"

namespace minispark {
namespace {

constexpr size_t kPadding = 16;
// Writes of this size and alignment let the page cache use large folios.
constexpr size_t kWriteBytes = 256 << 10;
// Room for a row of the greatest size after a frame's worth of others.
constexpr size_t kMaxPayload = kMaxRowBytes + (64 << 20);
// No byte of an LZ4 block stands for more than this many.
constexpr size_t kMaxExpansion = 255;

struct [[gnu::packed]] Header {
  uint64_t checksum;
  uint32_t stored_size;
  uint32_t expanded_size;
  uint32_t rows;
};
static_assert(sizeof(Header) == Frame::kHeaderBytes);

uint64_t ChecksumOf(const Header& header, std::string_view stored) {
  return Checksum(stored) + internal::HashWord(uint64_t{header.expanded_size} << 32 | header.rows);
}

Header HeaderFor(std::string_view payload, std::string_view stored, uint32_t rows) {
  if (payload.size() > kMaxPayload) ThrowRowTooLarge();
  Header header{
      .stored_size = static_cast<uint32_t>(stored.size()),
      .expanded_size = static_cast<uint32_t>(stored.size() == payload.size() ? 0 : payload.size()),
      .rows = rows};
  header.checksum = ChecksumOf(header, stored);
  return header;
}

}  // namespace

void Frame::Encode(std::string_view payload, uint32_t rows, ByteWriter& out) {
  out.Put(HeaderFor(payload, payload, rows));
  out.Append(payload);
}

size_t Frame::LengthOf(std::string_view header) {
  const size_t size = ByteReader(header).Get<Header>().stored_size;
  return size > kMaxPayload ? 0 : kHeaderBytes + size;
}

char* Frame::Prepare(size_t length) {
  stored_.Clear();
  stored_.Reserve(length + kPadding);
  stored_.Advance(length);
  return stored_.data();
}

bool Frame::Verify() {
  if (stored_.size() < kHeaderBytes) return false;
  const auto header = ByteReader(stored_.view()).Get<Header>();
  payload_ = stored_.view().substr(kHeaderBytes);
  rows_ = header.rows;
  if (header.stored_size != payload_.size() || header.checksum != ChecksumOf(header, payload_)) {
    return false;
  }
  if (header.expanded_size == 0) return true;
  if (header.expanded_size > std::min(kMaxPayload, kMaxExpansion * payload_.size())) return false;
  char* out = expanded_.Reserve(header.expanded_size + kPadding);
  const int size = LZ4_decompress_safe(payload_.data(), out, payload_.size(), header.expanded_size);
  payload_ = {out, header.expanded_size};
  return size == header.expanded_size;
}

void Frame::Load(const File& file, Extent extent) {
  ThrowIfError(file.Read(extent.offset, Prepare(extent.length), extent.length));
  if (!Verify()) ThrowDamaged(file, extent.offset);
}

void ThrowDamaged(const File& file, uint64_t offset) {
  throw Error(absl::StrFormat("Scratch data in %s is damaged at byte %d. Check that disk.",
                              file.path(), offset));
}

FrameWriter FrameWriter::ForShuffle(TaskContext& task) {
  return {task, MapOutputPath(ShuffleDir(task.env.scratch_dir, task.info.stage), task.info.id),
          task.env.compress_shuffle, task.metrics.shuffle_write_bytes};
}

FrameWriter FrameWriter::ForCache(TaskContext& task, std::string path) {
  return {task, std::move(path), false, task.metrics.spill_bytes};
}

FrameWriter FrameWriter::ForSpill(TaskContext& task) {
  return {task, "", false, task.metrics.spill_bytes};
}

FrameWriter::FrameWriter(TaskContext& task, std::string path, bool compress, int64_t& bytes_metric)
    : task_(task), path_(std::move(path)), compress_(compress), bytes_metric_(bytes_metric) {}

FrameWriter::FrameWriter(FrameWriter&&) noexcept = default;

FrameWriter::~FrameWriter() {
  if (file_ != nullptr && !path_.empty()) unlink(path_.c_str());
}

Extent FrameWriter::Append(std::string_view payload, uint32_t rows) {
  const std::string_view stored =
      compress_ && payload.size() <= kMaxPayload ? Compress(payload) : payload;
  const Header header = HeaderFor(payload, stored, rows);
  const Extent extent{size_, sizeof header + stored.size()};
  Write({reinterpret_cast<const char*>(&header), sizeof header});
  Write(stored);
  size_ += extent.length;
  digest_ = internal::HashWord(digest_ + header.checksum);
  bytes_metric_ += extent.length;
  return extent;
}

// Gives the payload itself unless compressing saves a quarter. After such a miss, the next frames
// are not even tried.
std::string_view FrameWriter::Compress(std::string_view payload) {
  if (payload.size() < 256 || frames_to_leave_plain_-- > 0) return payload;
  const int room = payload.size() / 4 * 3;
  char* out = compressed_.Reserve(room);
  const int size = LZ4_compress_default(payload.data(), out, payload.size(), room);
  frames_to_leave_plain_ = size > 0 ? 0 : 15;
  return size > 0 ? std::string_view(out, size) : payload;
}

void FrameWriter::Write(std::string_view bytes) {
  while (!bytes.empty()) {
    const std::string_view part = bytes.substr(0, kWriteBytes - buffer_.size());
    buffer_.Append(part);
    bytes.remove_prefix(part.size());
    if (buffer_.size() == kWriteBytes) Flush();
  }
}

void FrameWriter::Flush() {
  if (file_ == nullptr && path_.empty()) {
    file_ = std::make_unique<File>(task_.env.CreateSpillFile());
  } else if (file_ == nullptr) {
    // The folder of a cancelled job may have been removed, and nobody would do that again.
    task_.StopIfKilled();
    const std::string folder = std::filesystem::path(path_).parent_path();
    if (mkdir(folder.c_str(), 0700) != 0 && errno != EEXIST) {
      ThrowIfError(ErrnoError("create the folder", folder));
    }
    file_ = std::make_unique<File>(ValueOrThrow(File::Create(path_)));
  }
  ThrowIfError(file_->Write(buffer_.view()));
  buffer_.Clear();
}

const File& FrameWriter::FlushedFile() {
  if (file_ == nullptr || !buffer_.empty()) Flush();
  return *file_;
}

void FrameWriter::Close() {
  if (size_ == 0) return;
  Flush();
  ThrowIfError(file_->Close());
  file_.reset();
}

}  // namespace minispark
