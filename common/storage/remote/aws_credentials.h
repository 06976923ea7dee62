#pragma once

#include <absl/status/statusor.h>

#include <string>

namespace minispark::remote {

// Empty for anonymous requests.
struct AwsCredentials {
  std::string access_key;
  std::string secret_key;
  std::string session_token;
};

// What AWS's standard chain finds on this host now: variables, profiles, a web identity, or the
// role of the container or the instance. Empty if it finds nothing. Thread-safe.
absl::StatusOr<AwsCredentials> CredentialsOfChain();

}  // namespace minispark::remote
