#pragma once

#include <absl/status/statusor.h>
#include <absl/time/time.h>
#include <google/protobuf/message_lite.h>

#include <functional>
#include <memory>
#include <string>

#include "common/rpc/address.h"
#include "common/rpc/credentials.h"
#include "common/rpc/stream.h"

namespace minispark::rpc {

// A unary call under way. Destroying it cancels it. Not thread-safe.
class PendingCall {
 public:
  ~PendingCall();

  // Blocks until the reply is there or the deadline has passed. `give_up` is asked now and then.
  // If the connection breaks, the call is made again, twice: every method is safe to repeat.
  absl::Status Wait(const std::function<bool()>& give_up = nullptr);

  // After a successful `Wait`: the bytes of the reply that are not yet taken, and the next of them.
  size_t remaining() const;
  void Take(char* out, size_t size);

 private:
  friend class Client;
  struct State;

  PendingCall();

  std::unique_ptr<State> state_;
};

// Calls other holders of the cluster's token: over TLS, except on loopback. Unary
// calls to one address share a connection. Thread-safe.
class Client {
 public:
  // `timeout` is the deadline of each unary call, and the silence that ends a stream.
  Client(Credentials credentials, absl::Duration timeout);
  ~Client();

  // `address` is "IP:PORT".
  absl::StatusOr<std::unique_ptr<PendingCall>> Start(const std::string& address, const char* method,
                                                     const google::protobuf::MessageLite& request);

  // Blocks, and gives the reply's bytes.
  absl::StatusOr<std::string> Call(const std::string& address, const char* method,
                                   const google::protobuf::MessageLite& request,
                                   const std::function<bool()>& give_up = nullptr);

  template <class Response>
  absl::StatusOr<Response> CallFor(const std::string& address, const char* method,
                                   const google::protobuf::MessageLite& request,
                                   const std::function<bool()>& give_up = nullptr) {
    const absl::StatusOr<std::string> bytes = Call(address, method, request, give_up);
    if (!bytes.ok()) return bytes.status();
    Response response;
    if (!response.ParseFromString(*bytes)) return absl::DataLossError("malformed reply");
    return response;
  }

  // On a connection of its own, so that heartbeats never wait behind bulk data. `Start` the stream
  // on `loop`.
  absl::StatusOr<std::shared_ptr<Stream>> OpenStream(EventLoop& loop, const Address& address,
                                                     const char* method);

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

// Why a call failed, in plain words.
std::string DescribeFailure(const absl::Status& status);

}  // namespace minispark::rpc
