#include "common/storage/remote/s3_client.h"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/strip.h>
#include <absl/time/clock.h>
#include <openssl/evp.h>

#include <algorithm>

#include "common/host.h"
#include "common/status.h"
#include "common/units.h"

namespace minispark::remote {
namespace {

std::string Digest(const EVP_MD* kind, std::string_view bytes) {
  std::string digest(EVP_MD_get_size(kind), '\0');
  EVP_Digest(bytes.data(), bytes.size(), reinterpret_cast<unsigned char*>(digest.data()), nullptr,
             kind, nullptr);
  return digest;
}

absl::StatusCode CodeOf(int status, std::string_view code) {
  using enum absl::StatusCode;
  constexpr std::string_view kPassing[] = {"ConditionalRequestConflict",
                                           "IncompleteBody",
                                           "InternalError",
                                           "OperationAborted",
                                           "RequestTimeout",
                                           "ServiceUnavailable",
                                           "SlowDown"};
  if (std::ranges::count(kPassing, code) > 0) return kUnavailable;
  if (status == 408 || status == 429 || (status >= 500 && status != 501)) return kUnavailable;
  return status == 404   ? kNotFound
         : status == 412 ? kAlreadyExists
         : status == 403 ? kPermissionDenied
                         : kUnknown;
}

// Only the code and the message are kept: other elements repeat keys and signatures.
absl::Status ErrorOf(int status, pugi::xml_node error) {
  const std::string code = error.child_value("Code");
  std::string text = absl::StrFormat("S3 replied %d", status);
  if (!code.empty()) absl::StrAppendFormat(&text, " %s: %s", code, error.child_value("Message"));
  return {CodeOf(status, code), text};
}

bool IsRegion(const std::string& name) {
  return !name.empty() &&
         std::ranges::all_of(name, [](char c) { return absl::ascii_isalnum(c) || c == '-'; });
}

}  // namespace

absl::StatusOr<S3Reply> S3Client::Call(const S3Request& request) {
  bool has_moved = false;
  for (int retries = 0;;) {
    const std::string tried = region();
    absl::StatusOr<S3Reply> reply = Attempt(request, tried);
    if (reply.ok()) {
      reply->http.is_repeated |= retries > 0;
      return reply;
    }
    if (region() != tried && !std::exchange(has_moved, true)) continue;
    if (!absl::IsUnavailable(reply.status())) return reply;
    if (retries == settings_.retries) {
      return absl::UnavailableError(
          absl::StrFormat("%s (%s at %s)", absl::StripSuffix(reply.status().message(), "."),
                          Plural(retries + 1, "attempt"), UrlOfBucket(tried)));
    }
    absl::SleepFor(DelayBeforeRetry(retries++));
  }
}

absl::StatusOr<S3Reply> S3Client::Attempt(const S3Request& request, const std::string& region) {
  MS_ASSIGN_OR_RETURN(const AwsCredentials credentials, Credentials());
  HttpRequest http{
      .method = request.method,
      .url = UrlOfBucket(region) + "/" + EncodePath(request.key) + EncodeQuery(request.query),
      .headers = request.headers,
      .body = request.body,
      .patience = settings_.patience,
      .signer = {region, credentials.access_key, credentials.secret_key},
      .destination = request.destination};
  http.headers.push_back("x-amz-content-sha256: " +
                         absl::BytesToHexString(Digest(EVP_sha256(), request.body)));
  // Deleting in bulk needs it, and so does any write to a bucket that locks its objects.
  if (!request.body.empty()) {
    http.headers.push_back("Content-MD5: " + absl::Base64Escape(Digest(EVP_md5(), request.body)));
  }
  if (!credentials.session_token.empty()) {
    http.headers.push_back("x-amz-security-token: " + credentials.session_token);
  }
  S3Reply reply;
  MS_ASSIGN_OR_RETURN(reply.http, Send(http));
  const bool is_xml = !reply.http.body.empty() &&
                      reply.document.load_buffer(reply.http.body.data(), reply.http.body.size());
  const pugi::xml_node root = reply.document.document_element();
  // A request that takes long is answered with 200 before its outcome is known.
  const pugi::xml_node error =
      root.name() == std::string_view("Error") ? root : root.child("Error");
  if (reply.http.ok() && error.empty()) {
    if (request.result == nullptr || (is_xml && root.name() == std::string_view(request.result))) {
      return reply;
    }
    return absl::UnavailableError(absl::StrFormat("The reply is no %s of S3", request.result));
  }
  std::string named = reply.http.Header("x-amz-bucket-region");
  if (named.empty()) named = error.child_value("Region");
  if (IsRegion(named)) {
    const std::lock_guard lock(mutex_);
    region_ = named;
  }
  return ErrorOf(reply.http.status, error);
}

absl::StatusOr<AwsCredentials> S3Client::Credentials() const {
  if (!settings_.credentials.access_key.empty() || !settings_.uses_chain) {
    return settings_.credentials;
  }
  MS_ASSIGN_OR_RETURN(AwsCredentials found, CredentialsOfChain());
  if (!found.access_key.empty() || settings_.may_be_anonymous) return found;
  return absl::UnauthenticatedError(absl::StrFormat(
      "There are no AWS credentials on %s. Set fs.s3a.access.key and fs.s3a.secret.key, or for a "
      "public bucket fs.s3a.aws.credentials.provider=AnonymousAWSCredentialsProvider",
      HostName()));
}

std::string S3Client::UrlOfBucket(const std::string& region) const {
  std::string host = settings_.host;
  if (host.empty()) {
    host = "s3." + region + ".amazonaws.com" + (region.starts_with("cn-") ? ".cn" : "");
  }
  return settings_.protocol + "://" +
         (settings_.has_bucket_in_path ? host + "/" + bucket_ : bucket_ + "." + host);
}

std::string S3Client::region() {
  const std::lock_guard lock(mutex_);
  return region_;
}

}  // namespace minispark::remote
