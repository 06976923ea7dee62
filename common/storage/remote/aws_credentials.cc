#include "common/storage/remote/aws_credentials.h"

#include <absl/time/clock.h>
#include <arrow/filesystem/s3fs.h>

#include <cstdlib>
#include <mutex>
#include <optional>

namespace minispark::remote {
namespace {

// Well within the five minutes by which the chain renews a key before it expires.
constexpr absl::Duration kFreshFor = absl::Seconds(30);

struct Chain {
  std::mutex mutex;
  std::optional<arrow::fs::S3Options> options;
  AwsCredentials latest;
  absl::Time asked_at = absl::InfinitePast();
};

}  // namespace

absl::StatusOr<AwsCredentials> CredentialsOfChain() {
  static Chain& chain = *new Chain;
  const std::lock_guard lock(chain.mutex);
  if (!chain.options) {
    // AWS's own log would hold keys.
    const arrow::Status status = arrow::fs::InitializeS3({arrow::fs::S3LogLevel::Off});
    if (!status.ok())
      return absl::InternalError("AWS's library did not start: " + status.message());
    chain.options = arrow::fs::S3Options::Defaults();
    // Only now, so that it runs before the globals that the chain has made are destroyed.
    std::atexit([] { arrow::fs::FinalizeS3().Warn(); });
  }
  if (absl::Now() - chain.asked_at < kFreshFor) return chain.latest;
  const auto ask = [&options = *chain.options]() -> AwsCredentials {
    std::string key = options.GetAccessKey();
    if (key.empty()) return {};
    return {std::move(key), options.GetSecretKey(), options.GetSessionToken()};
  };
  chain.latest = ask();
  // Each part is asked for alone, and a temporary key may have been renewed in between.
  if (!chain.latest.session_token.empty()) chain.latest = ask();
  chain.asked_at = absl::Now();
  return chain.latest;
}

}  // namespace minispark::remote
