// HTTP through libcurl, on connections that are kept for the next request.
#pragma once

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace minispark::remote {

using Query = std::map<std::string, std::string>;

std::string EncodePath(std::string_view path);
// Sorted and with every '=', which is also the form that AWS signs. Empty, or starts with '?'.
std::string EncodeQuery(const Query& query);
// A '+' is a space.
std::string DecodeQueryValue(std::string text);

// Grows from about 50 ms to 10 s, and is partly random. `retries` counts those made so far.
absl::Duration DelayBeforeRetry(int retries);

struct AwsSigner {
  std::string region;
  std::string access_key;
  std::string secret_key;
};

struct HttpRequest {
  std::string method;
  std::string url;
  // Each as "Name: value".
  std::vector<std::string> headers;
  std::string_view body;
  // How long it may stand still.
  absl::Duration patience = absl::Seconds(60);
  // If it has a key, the request is signed for S3.
  AwsSigner signer;
  // If not empty, takes the body of a successful reply, which must fit.
  std::span<char> destination;
};

struct HttpResponse {
  bool ok() const { return status / 100 == 2; }
  // Empty if there is none. `name` is in lower case.
  std::string Header(const std::string& name) const;

  int status = 0;
  std::map<std::string, std::string> headers;
  std::string body;
  // The bytes that went to the request's destination.
  size_t filled = 0;
  // The server may have got the request more than once.
  bool is_repeated = false;
};

// Follows no redirect, and repeats the request only if a kept connection closes without a reply.
// Unavailable if no whole reply came.
absl::StatusOr<HttpResponse> Send(const HttpRequest& request);

// A request whose body is sent as it is written. Destroying it early breaks the connection.
class StreamedRequest {
 public:
  explicit StreamedRequest(HttpRequest request);
  ~StreamedRequest();

  // False if the request has ended early, and `Finish` tells why.
  bool Write(std::string_view bytes);
  absl::StatusOr<HttpResponse> Finish();

 private:
  struct State;
  const std::unique_ptr<State> state_;
};

}  // namespace minispark::remote
