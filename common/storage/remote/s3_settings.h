#pragma once

#include <absl/time/time.h>

#include "common/storage/remote/aws_credentials.h"
#include "common/storage/remote/hadoop_config.h"

namespace minispark::remote {

// How one bucket is reached.
struct S3Settings {
  // Fails by name for a property under "fs.s3a." that would have a meaning, but has none here.
  static absl::StatusOr<S3Settings> Of(const HadoopConfig& config, const std::string& bucket);

  // "http" or "https".
  std::string protocol;
  // With its port. Empty for Amazon.
  std::string host;
  bool has_bucket_in_path = false;
  std::string region;
  // If they are empty: whether the chain is asked, and whether requests may do without any.
  AwsCredentials credentials;
  bool uses_chain = true;
  bool may_be_anonymous = false;
  int retries = 0;
  absl::Duration patience;
  int64_t part_bytes = 0;
};

}  // namespace minispark::remote
