#include "common/rpc/credentials.h"

#include <absl/strings/ascii.h>
#include <fcntl.h>
#include <openssl/pem.h>
#include <openssl/x509.h>

#include <cstdio>
#include <memory>

#include "common/file.h"
#include "common/state_dir.h"
#include "common/status.h"

namespace minispark::rpc {
namespace {

// Of several processes that do this at once, one wins and all use its token.
absl::Status CreateToken(const std::string& path) {
  const std::string draft = absl::StrFormat("%s.%d", path, RandomId());
  MS_RETURN_IF_ERROR(MakePrivateDirs(CredentialsDir()));
  MS_RETURN_IF_ERROR(WriteFileAtomically(
      draft, absl::StrFormat("%016x%016x%016x\n", RandomId(), RandomId(), RandomId())));
  const bool linked = link(draft.c_str(), path.c_str()) == 0 || errno == EEXIST;
  absl::Status status = linked ? absl::OkStatus() : ErrnoError("create", path);
  unlink(draft.c_str());
  return status;
}

template <class Write>
absl::Status WritePem(const char* name, Write write) {
  const std::unique_ptr<BIO, decltype(&BIO_free)> memory(BIO_new(BIO_s_mem()), BIO_free);
  if (write(memory.get()) != 1) return absl::InternalError("OpenSSL cannot encode a certificate");
  char* data = nullptr;
  const size_t size = BIO_get_mem_data(memory.get(), &data);
  return WriteFileAtomically(CredentialsDir() / name, {data, size});
}

}  // namespace

std::filesystem::path CredentialsDir() { return StateDir() / "secrets"; }

absl::StatusOr<Credentials> Credentials::Load() {
  const std::string path = CredentialsDir() / "token";
  if (access(path.c_str(), F_OK) != 0) MS_RETURN_IF_ERROR(CreateToken(path));
  Credentials credentials;
  MS_ASSIGN_OR_RETURN(credentials.token, ReadFile(path));
  absl::StripAsciiWhitespace(&credentials.token);
  if (credentials.token.size() < 16 ||
      !std::ranges::all_of(credentials.token, absl::ascii_isgraph)) {
    return absl::InvalidArgumentError(absl::StrFormat(
        "%s must hold one word of at least 16 characters. Delete it to get a new token.", path));
  }
  if (access((CredentialsDir() / kCertificateFile).c_str(), F_OK) == 0) {
    MS_ASSIGN_OR_RETURN(credentials.certificate, ReadFile(CredentialsDir() / kCertificateFile));
    MS_ASSIGN_OR_RETURN(credentials.private_key, ReadFile(CredentialsDir() / kKeyFile));
  }
  return credentials;
}

absl::Status CreateCertificate() {
  MS_ASSIGN_OR_RETURN(const Credentials existing, Credentials::Load());
  if (!existing.certificate.empty()) {
    return absl::AlreadyExistsError(
        absl::StrFormat("%s exists. Delete it to make a new one, which every host then needs.",
                        (CredentialsDir() / kCertificateFile).string()));
  }
  const std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)> key(
      EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256"), EVP_PKEY_free);
  const std::unique_ptr<X509, decltype(&X509_free)> owner(X509_new(), X509_free);
  X509* certificate = owner.get();
  constexpr int64_t kDay = 24 * 3600;
  X509_set_version(certificate, X509_VERSION_3);
  ASN1_INTEGER_set_uint64(X509_get_serialNumber(certificate), RandomId());
  X509_gmtime_adj(X509_getm_notBefore(certificate), -kDay);
  X509_gmtime_adj(X509_getm_notAfter(certificate), 3650 * kDay);
  X509_NAME* name = X509_get_subject_name(certificate);
  X509_NAME_add_entry_by_txt(name, "CN", MBSTRING_ASC,
                             reinterpret_cast<const unsigned char*>(kCertificateName), -1, -1, 0);
  X509_set_issuer_name(certificate, name);
  if (key == nullptr || X509_set_pubkey(certificate, key.get()) != 1 ||
      X509_sign(certificate, key.get(), EVP_sha256()) == 0) {
    return absl::InternalError("OpenSSL cannot make a certificate");
  }
  MS_RETURN_IF_ERROR(WritePem(kKeyFile, [&](BIO* out) {
    return PEM_write_bio_PrivateKey(out, key.get(), nullptr, nullptr, 0, nullptr, nullptr);
  }));
  return WritePem(kCertificateFile, [&](BIO* out) { return PEM_write_bio_X509(out, certificate); });
}

}  // namespace minispark::rpc
