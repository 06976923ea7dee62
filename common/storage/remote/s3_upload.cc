#include "common/storage/remote/s3_upload.h"

#include <algorithm>

#include "common/status.h"

namespace minispark::remote {

S3Upload::~S3Upload() {
  if (pending_) bucket_.Abort(*pending_).IgnoreError();
}

// S3 takes 10,000 parts of up to 5 GiB.
size_t S3Upload::part_bytes() const {
  constexpr size_t kLargestPart = size_t{5} << 30;
  const size_t sent = pending_ ? pending_->etags.size() : 0;
  return std::min<size_t>(bucket_.part_bytes() << (sent / 1000), kLargestPart);
}

absl::Status S3Upload::Start() {
  MS_ASSIGN_OR_RETURN(pending_, bucket_.StartUpload(key_));
  return absl::OkStatus();
}

absl::Status S3Upload::AddPart(std::string_view bytes) {
  if (!pending_) MS_RETURN_IF_ERROR(Start());
  return bucket_.AddPart(*pending_, bytes);
}

absl::Status S3Upload::Finish(std::string_view last_part) {
  if (!pending_) return bucket_.Put(key_, last_part, IfPresent::kFail);
  MS_RETURN_IF_ERROR(AddPart(last_part));
  MS_RETURN_IF_ERROR(bucket_.Complete(*pending_, IfPresent::kFail));
  if (pending_->may_have_twin) bucket_.AbortAllAt(key_).IgnoreError();
  pending_.reset();
  return absl::OkStatus();
}

}  // namespace minispark::remote
