#include "driver/redaction.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>

#include <algorithm>
#include <array>
#include <string_view>

namespace minispark {
namespace {

constexpr std::array kSecretWords = {"secret",     "passw",         "passphrase",   "token",
                                     "credential", "apikey",        "accesskey",    "privatekey",
                                     "accountkey", "authorization", "encryptionkey"};

bool SpeaksOfSecret(const std::string& text) {
  const std::string plain =
      absl::StrReplaceAll(absl::AsciiStrToLower(text), {{".", ""}, {"_", ""}, {"-", ""}});
  return std::ranges::any_of(
      kSecretWords, [&](const char* word) { return plain.find(word) != std::string::npos; });
}

bool HasUrlWithUser(std::string_view text) {
  const size_t scheme = text.find("://");
  return scheme != std::string_view::npos && text.find('@', scheme) != std::string_view::npos;
}

}  // namespace

std::string Redacted(const std::string& key, const std::string& value) {
  return SpeaksOfSecret(key) || SpeaksOfSecret(value) || HasUrlWithUser(value) ? "(redacted)"
                                                                               : value;
}

}  // namespace minispark
