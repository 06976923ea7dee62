#include "common/sha256.h"

#include <absl/strings/escaping.h>
#include <openssl/evp.h>

#include <memory>

#include "common/status.h"

namespace minispark {

absl::StatusOr<std::string> Sha256Of(const File& file) {
  const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context(EVP_MD_CTX_new(),
                                                                        EVP_MD_CTX_free);
  if (EVP_DigestInit(context.get(), EVP_sha256()) != 1) {
    return absl::InternalError("OpenSSL has no SHA-256");
  }
  std::string buffer(64 << 10, '\0');
  for (uint64_t offset = 0, count = buffer.size(); count == buffer.size(); offset += count) {
    MS_ASSIGN_OR_RETURN(count, file.ReadSome(offset, buffer.data(), buffer.size()));
    EVP_DigestUpdate(context.get(), buffer.data(), count);
  }
  unsigned size = 0;
  EVP_DigestFinal(context.get(), reinterpret_cast<unsigned char*>(buffer.data()), &size);
  return absl::BytesToHexString(buffer.substr(0, size));
}

}  // namespace minispark
