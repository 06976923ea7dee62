#include "common/storage/compression.h"

#define ZLIB_CONST
#include <absl/strings/ascii.h>
#include <zlib.h>
#include <zstd.h>

#include <algorithm>
#include <filesystem>
#include <span>

#include "common/status.h"

namespace minispark {
namespace {

constexpr size_t kBufferBytes = 128 << 10;
// zlib counts in 32 bits.
constexpr size_t kMaxStep = 1 << 30;
constexpr int kGzipWindowBits = MAX_WBITS + 16;

// One direction of one format. `Step` consumes from `in` and appends to the `produced` bytes of
// `out`, and says whether that ended a gzip member or a zstd frame.
class Transcoder {
 public:
  virtual ~Transcoder() = default;
  virtual absl::StatusOr<bool> Step(std::string_view& in, std::span<char> out, size_t& produced,
                                    bool finish) = 0;
};

class Gzip : public Transcoder {
 public:
  explicit Gzip(bool compress) : compress_(compress) {
    if (compress_) {
      deflateInit2(&z_, Z_DEFAULT_COMPRESSION, Z_DEFLATED, kGzipWindowBits, 8, Z_DEFAULT_STRATEGY);
    } else {
      inflateInit2(&z_, kGzipWindowBits);
    }
  }
  ~Gzip() override { compress_ ? deflateEnd(&z_) : inflateEnd(&z_); }

  absl::StatusOr<bool> Step(std::string_view& in, std::span<char> out, size_t& produced,
                            bool finish) override {
    z_.next_in = reinterpret_cast<const Bytef*>(in.data());
    z_.avail_in = std::min(in.size(), kMaxStep);
    z_.next_out = reinterpret_cast<Bytef*>(out.data());
    z_.avail_out = std::min(out.size(), kMaxStep);
    const int code =
        compress_ ? deflate(&z_, finish ? Z_FINISH : Z_NO_FLUSH) : inflate(&z_, Z_NO_FLUSH);
    in.remove_prefix(reinterpret_cast<const char*>(z_.next_in) - in.data());
    produced = reinterpret_cast<char*>(z_.next_out) - out.data();
    if (code == Z_STREAM_END && !compress_) inflateReset(&z_);
    if (code >= 0 || code == Z_BUF_ERROR) return code == Z_STREAM_END;
    return absl::DataLossError(z_.msg != nullptr ? z_.msg : zError(code));
  }

 private:
  const bool compress_;
  z_stream z_ = {};
};

class Zstd : public Transcoder {
 public:
  explicit Zstd(bool compress)
      : encoder_(compress ? ZSTD_createCCtx() : nullptr),
        decoder_(compress ? nullptr : ZSTD_createDCtx()) {
    if (compress) ZSTD_CCtx_setParameter(encoder_, ZSTD_c_checksumFlag, 1);
  }
  ~Zstd() override {
    ZSTD_freeCCtx(encoder_);
    ZSTD_freeDCtx(decoder_);
  }

  absl::StatusOr<bool> Step(std::string_view& in, std::span<char> out, size_t& produced,
                            bool finish) override {
    ZSTD_inBuffer input = {in.data(), in.size(), 0};
    ZSTD_outBuffer output = {out.data(), out.size(), 0};
    const size_t code =
        encoder_ != nullptr
            ? ZSTD_compressStream2(encoder_, &output, &input, finish ? ZSTD_e_end : ZSTD_e_continue)
            : ZSTD_decompressStream(decoder_, &output, &input);
    if (ZSTD_isError(code)) return absl::DataLossError(ZSTD_getErrorName(code));
    in.remove_prefix(input.pos);
    produced = output.pos;
    return code == 0;
  }

 private:
  ZSTD_CCtx* const encoder_;
  ZSTD_DCtx* const decoder_;
};

std::unique_ptr<Transcoder> NewTranscoder(Compression compression, bool compress) {
  if (compression == Compression::kGzip) return std::make_unique<Gzip>(compress);
  return std::make_unique<Zstd>(compress);
}

class PlainStream : public ByteStream {
 public:
  PlainStream(std::unique_ptr<InputFile> file, uint64_t offset, uint64_t end)
      : file_(std::move(file)), offset_(offset), end_(end) {}

  absl::StatusOr<size_t> Read(char* buffer, size_t size) override {
    size = std::min<uint64_t>(size, end_ - offset_);
    MS_RETURN_IF_ERROR(file_->Read(offset_, buffer, size));
    offset_ += size;
    return size;
  }

 private:
  const std::unique_ptr<InputFile> file_;
  uint64_t offset_;
  const uint64_t end_;
};

class DecompressingStream : public ByteStream {
 public:
  DecompressingStream(std::unique_ptr<ByteStream> source, Compression compression, std::string path)
      : source_(std::move(source)),
        decoder_(NewTranscoder(compression, false)),
        path_(std::move(path)) {}

  absl::StatusOr<size_t> Read(char* buffer, size_t size) override {
    size_t produced = 0;
    while (produced == 0) {
      if (pending_.empty()) {
        MS_ASSIGN_OR_RETURN(const size_t count, source_->Read(input_.data(), input_.size()));
        pending_ = {input_.data(), count};
      }
      const bool drained = pending_.empty();
      if (drained && between_members_) break;
      const absl::StatusOr<bool> ended = decoder_->Step(pending_, {buffer, size}, produced, false);
      if (!ended.ok()) return WithContext("Cannot decompress " + path_, ended.status());
      between_members_ = *ended;
      if (drained && produced == 0 && !between_members_) {
        return absl::DataLossError(absl::StrFormat("Cannot decompress %s: it is cut short", path_));
      }
    }
    return produced;
  }

 private:
  const std::unique_ptr<ByteStream> source_;
  const std::unique_ptr<Transcoder> decoder_;
  const std::string path_;
  std::string input_ = std::string(kBufferBytes, '\0');
  std::string_view pending_;
  bool between_members_ = true;
};

class CompressingFile : public OutputFile {
 public:
  CompressingFile(Compression compression, std::unique_ptr<OutputFile> file)
      : encoder_(NewTranscoder(compression, true)), file_(std::move(file)) {}

  absl::Status Write(std::string_view bytes) override {
    while (!bytes.empty()) MS_RETURN_IF_ERROR(Step(bytes, false).status());
    return absl::OkStatus();
  }

  absl::Status Close() override {
    std::string_view nothing;
    for (bool ended = false; !ended;) {
      MS_ASSIGN_OR_RETURN(ended, Step(nothing, true));
    }
    return file_->Close();
  }

 private:
  absl::StatusOr<bool> Step(std::string_view& bytes, bool finish) {
    size_t produced = 0;
    MS_ASSIGN_OR_RETURN(const bool ended, encoder_->Step(bytes, output_, produced, finish));
    MS_RETURN_IF_ERROR(file_->Write({output_.data(), produced}));
    return ended;
  }

  const std::unique_ptr<Transcoder> encoder_;
  const std::unique_ptr<OutputFile> file_;
  std::string output_ = std::string(kBufferBytes, '\0');
};

}  // namespace

absl::StatusOr<Compression> CompressionOfPath(std::string_view path) {
  const std::string extension =
      absl::AsciiStrToLower(std::filesystem::path(path).extension().string());
  if (extension == ".gz") return Compression::kGzip;
  if (extension == ".zst") return Compression::kZstd;
  for (const char* unsupported : {".bz2", ".xz", ".lz4", ".snappy", ".deflate", ".zip"}) {
    if (extension == unsupported) {
      return absl::UnimplementedError(absl::StrFormat(
          "Cannot read %s: %s compression is not supported, only .gz and .zst.", path, extension));
    }
  }
  return Compression::kNone;
}

std::string_view ExtensionOf(Compression compression) {
  return compression == Compression::kGzip   ? ".gz"
         : compression == Compression::kZstd ? ".zst"
                                             : "";
}

absl::StatusOr<std::unique_ptr<ByteStream>> OpenStored(const FileInfo& file, uint64_t offset,
                                                       uint64_t likely_end) {
  MS_ASSIGN_OR_RETURN(FileSystem * file_system, FileSystem::For(file.path));
  MS_ASSIGN_OR_RETURN(std::unique_ptr<InputFile> input, file_system->Open(file));
  if (likely_end > offset) input->WillRead({{offset, likely_end - offset}});
  return std::make_unique<PlainStream>(std::move(input), offset, file.size);
}

absl::StatusOr<std::unique_ptr<ByteStream>> OpenContent(const FileInfo& file, uint64_t offset,
                                                        uint64_t likely_end) {
  MS_ASSIGN_OR_RETURN(const Compression compression, CompressionOfPath(file.path));
  MS_ASSIGN_OR_RETURN(std::unique_ptr<ByteStream> plain, OpenStored(file, offset, likely_end));
  if (compression == Compression::kNone) return plain;
  return std::make_unique<DecompressingStream>(std::move(plain), compression, file.path);
}

std::unique_ptr<OutputFile> Compressing(Compression compression, std::unique_ptr<OutputFile> file) {
  if (compression == Compression::kNone) return file;
  return std::make_unique<CompressingFile>(compression, std::move(file));
}

}  // namespace minispark
