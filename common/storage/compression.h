// Whole-file compression, chosen by a file's extension.
#pragma once

#include <memory>
#include <string_view>

#include "common/storage/file_system.h"
#include "common/storage/write_options.h"

namespace minispark {

// Fails by name for the extension of a format that is not supported, such as ".bz2".
absl::StatusOr<Compression> CompressionOfPath(std::string_view path);
// "", ".gz" or ".zst".
std::string_view ExtensionOf(Compression compression);

// A file's content, front to back.
class ByteStream {
 public:
  virtual ~ByteStream() = default;
  // Gives 0 only at the end.
  virtual absl::StatusOr<size_t> Read(char* buffer, size_t size) = 0;
};

// The bytes as they are stored. A remote file is fetched ahead up to `likely_end`.
absl::StatusOr<std::unique_ptr<ByteStream>> OpenStored(const FileInfo& file, uint64_t offset = 0,
                                                       uint64_t likely_end = 0);
// Decompresses as the extension says. Only a plain file can start at an `offset` other than 0.
absl::StatusOr<std::unique_ptr<ByteStream>> OpenContent(const FileInfo& file, uint64_t offset = 0,
                                                        uint64_t likely_end = 0);

// Compresses what is written on its way to `file`.
std::unique_ptr<OutputFile> Compressing(Compression compression, std::unique_ptr<OutputFile> file);

}  // namespace minispark
