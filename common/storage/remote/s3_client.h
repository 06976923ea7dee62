// Signs the requests for one bucket, and sends them again after passing failures.
#pragma once

#include <mutex>
#include <pugixml.hpp>

#include "common/storage/remote/http.h"
#include "common/storage/remote/s3_settings.h"

namespace minispark::remote {

struct S3Request {
  std::string method;
  // Empty for the bucket itself.
  std::string key;
  Query query;
  std::vector<std::string> headers;
  std::string_view body;
  std::span<char> destination;
  // If set, the reply is XML with this root.
  const char* result = nullptr;
};

struct S3Reply {
  HttpResponse http;
  pugi::xml_document document;
};

// Thread-safe.
class S3Client {
 public:
  S3Client(std::string bucket, S3Settings settings)
      : bucket_(std::move(bucket)), settings_(std::move(settings)), region_(settings_.region) {}

  // NotFound for 404, AlreadyExists for 412, and Unavailable once the retries are used up. An error
  // holds no credentials.
  absl::StatusOr<S3Reply> Call(const S3Request& request);

  const S3Settings& settings() const { return settings_; }

 private:
  absl::StatusOr<S3Reply> Attempt(const S3Request& request, const std::string& region);
  absl::StatusOr<AwsCredentials> Credentials() const;
  std::string UrlOfBucket(const std::string& region) const;
  std::string region();

  const std::string bucket_;
  const S3Settings settings_;
  std::mutex mutex_;
  // The server corrects it.
  std::string region_;
};

}  // namespace minispark::remote
