#pragma once

#include <optional>

#include "common/storage/remote/buffered_output.h"
#include "common/storage/remote/s3_bucket.h"

namespace minispark::remote {

// A new object. One of a single part takes a single request. Destroying it unfinished aborts it.
class S3Upload : public Upload {
 public:
  S3Upload(S3Bucket& bucket, std::string key) : bucket_(bucket), key_(std::move(key)) {}
  ~S3Upload() override;

  size_t part_bytes() const override;
  absl::Status AddPart(std::string_view bytes) override;
  absl::Status Finish(std::string_view last_part) override;

 protected:
  // Sets `pending_`.
  virtual absl::Status Start();

  S3Bucket& bucket_;
  const std::string key_;
  // While it is this object's to abort.
  std::optional<PendingUpload> pending_;
};

}  // namespace minispark::remote
