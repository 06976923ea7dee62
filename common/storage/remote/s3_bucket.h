// The operations of S3. Each has the same outcome if its reply is lost and it is sent again.
#pragma once

#include <atomic>
#include <limits>

#include "common/storage/file_system.h"
#include "common/storage/remote/s3_client.h"
#include "common/storage/remote/url.h"

namespace minispark::remote {

struct S3Object {
  // That of a folder ends with a slash.
  std::string key;
  uint64_t size = 0;
  int64_t modified_seconds = 0;
  std::string etag;
  // The mark of whoever wrote it. Listings do not tell.
  std::string writer;
};

// An object that no reader sees until it is completed.
struct PendingUpload {
  std::string key;
  std::string id;
  std::string writer;
  std::vector<std::string> etags;
  // Its start was sent twice, which may have started another one.
  bool may_have_twin = false;
};

enum class IfPresent { kFail, kReplace };

// A mark that no other writer has.
std::string NewWriter();

// Thread-safe. Errors name the object.
class S3Bucket {
 public:
  S3Bucket(Url root, S3Settings settings)
      : root_(std::move(root)), client_(root_.authority, std::move(settings)) {}

  Url UrlOf(const std::string& key) const { return root_ / key; }
  int64_t part_bytes() const { return client_.settings().part_bytes; }

  absl::StatusOr<S3Object> Head(const std::string& key);
  // Fills `buffer`, and describes the whole object.
  absl::StatusOr<S3Object> Get(const std::string& key, uint64_t offset, std::span<char> buffer);
  // Stops once it has `enough`.
  absl::StatusOr<std::vector<S3Object>> List(const std::string& prefix, Depth depth,
                                             size_t enough = std::numeric_limits<size_t>::max());

  absl::Status Put(const std::string& key, std::string_view bytes, IfPresent if_present,
                   const std::string& writer = NewWriter());
  // Fails if the server ignores `IfPresent::kFail`. The first call tries it at the unused `key`.
  absl::Status CheckConditionsHold(const std::string& key);
  // They need not exist.
  absl::Status Delete(const std::vector<std::string>& keys);
  absl::Status DeleteAll(const std::string& prefix);

  absl::StatusOr<PendingUpload> StartUpload(const std::string& key);
  absl::Status AddPart(PendingUpload& upload, std::string_view bytes);
  absl::Status Complete(const PendingUpload& upload, IfPresent if_present);
  // It may have ended.
  absl::Status Abort(const PendingUpload& upload);
  absl::Status AbortAllAt(const std::string& key);

 private:
  absl::StatusOr<S3Reply> Call(const char* action, const S3Request& request);
  // For a request that makes an object appear. Its repetition may fail because of the first.
  absl::Status Write(S3Request request, IfPresent if_present, const std::string& writer);

  const Url root_;
  S3Client client_;
  std::atomic<bool> conditions_hold_ = false;
};

}  // namespace minispark::remote
