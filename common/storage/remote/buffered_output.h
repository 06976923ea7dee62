#pragma once

#include <memory>
#include <string_view>

#include "common/storage/file_system.h"

namespace minispark::remote {

// The sending of one file. Calls come one at a time, and none after one has failed.
class Upload {
 public:
  virtual ~Upload() = default;
  // The least size of the next part, unless that is the last.
  virtual size_t part_bytes() const = 0;
  virtual absl::Status AddPart(std::string_view bytes) = 0;
  // `last_part` may be empty, or the only one.
  virtual absl::Status Finish(std::string_view last_part) = 0;
};

// Gathers writes into parts, and sends each while the next one fills.
std::unique_ptr<OutputFile> Buffered(std::unique_ptr<Upload> upload);

}  // namespace minispark::remote
