#include "common/rpc/proof.h"

#include <absl/strings/escaping.h>
#include <absl/strings/str_format.h>
#include <absl/time/time.h>
#include <openssl/crypto.h>
#include <openssl/hmac.h>
#include <openssl/sha.h>

#include <array>
#include <ctime>

#include "common/error.h"
#include "common/ids.h"

namespace minispark::rpc {
namespace {

std::string Sign(const std::string& token, std::initializer_list<std::string_view> parts) {
  std::string text;
  for (const std::string_view part : parts) {
    absl::StrAppendFormat(&text, "%d:%s", part.size(), part);
  }
  return Hmac(token, text);
}

}  // namespace

std::string Hmac(const std::string& token, std::string_view text) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest = {};
  if (HMAC(EVP_sha256(), token.data(), static_cast<int>(token.size()),
           reinterpret_cast<const unsigned char*>(text.data()), text.size(), digest.data(),
           nullptr) == nullptr) {
    throw Error("OpenSSL has no HMAC-SHA-256.");
  }
  return absl::BytesToHexString({reinterpret_cast<const char*>(digest.data()), digest.size()});
}

int64_t NanosSinceBoot() {
  timespec now = {};
  clock_gettime(CLOCK_BOOTTIME, &now);
  return absl::ToInt64Nanoseconds(absl::DurationFromTimespec(now));
}

std::string NewNonce() { return absl::StrFormat("%d-%x", NanosSinceBoot(), RandomId()); }

bool IsOlderThan(const std::string& nonce, int64_t nanos_since_boot) {
  return std::strtoll(nonce.c_str(), nullptr, 10) < nanos_since_boot;
}

std::string CallProof(const std::string& token, const std::string& nonce, const Address& server,
                      std::string_view method, std::string_view request) {
  // Between hosts TLS keeps strangers out, and addresses may be translated on the way.
  const std::string address = server.IsLoopback() ? server.ToString() : "";
  return Sign(token, {"call", nonce, address, method, request});
}

std::string ReplyProof(const std::string& token, const std::string& nonce) {
  return Sign(token, {"reply", nonce});
}

std::string ConnectToken(const std::string& token) { return Sign(token, {"connect"}); }

bool IsSameProof(std::string_view offered, std::string_view expected) {
  return offered.size() == expected.size() &&
         CRYPTO_memcmp(offered.data(), expected.data(), expected.size()) == 0;
}

}  // namespace minispark::rpc
