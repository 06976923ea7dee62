// The secrets that the members of a cluster share. They live in the state folder.
#pragma once

#include <absl/status/statusor.h>

#include <filesystem>
#include <string>

namespace minispark::rpc {

// The name in the cluster's certificate. Peers prove membership, not which host they are.
inline constexpr const char* kCertificateName = "minispark";

struct Credentials {
  // Makes the token if there is none yet.
  static absl::StatusOr<Credentials> Load();

  std::string token;
  // PEM. Both are empty until `CreateCertificate` has run.
  std::string certificate;
  std::string private_key;
};

std::filesystem::path CredentialsDir();
// Within it.
inline constexpr const char* kCertificateFile = "certificate.pem";
inline constexpr const char* kKeyFile = "key.pem";

// Makes the cluster's self-signed TLS certificate and its key. Fails if they exist.
absl::Status CreateCertificate();

}  // namespace minispark::rpc
