#pragma once

#include <absl/status/statusor.h>

#include <functional>
#include <memory>
#include <string>

#include "common/rpc/address.h"
#include "common/rpc/credentials.h"
#include "common/rpc/event_loop.h"
#include "common/rpc/stream.h"

namespace minispark::rpc {

// The bytes of a reply. gRPC sends them without copying, and then lets go of `owner`.
struct Reply {
  static Reply Of(std::string bytes);
  // Room for the handler to fill, at `data`.
  static Reply Allocate(size_t size);

  std::shared_ptr<const void> owner;
  const char* data = nullptr;
  size_t size = 0;

  char* mutable_data() const { return const_cast<char*>(data); }
};

// A gRPC server with its own event loop, on which every handler runs. A call without proof of the
// cluster's token reaches no handler. Any address but loopback needs the cluster's certificate.
class Server {
 public:
  // Port 0 picks a free one. Calls wait until `Serve`.
  static absl::StatusOr<std::unique_ptr<Server>> Listen(const Address& address,
                                                        const Credentials& credentials);
  ~Server();

  template <class Request>
  void Handle(const char* method, std::function<absl::StatusOr<Reply>(const Request&)> handler) {
    HandleRaw(method,
              [handler = std::move(handler)](const std::string& bytes) -> absl::StatusOr<Reply> {
                Request request;
                if (!request.ParseFromString(bytes)) {
                  return absl::InvalidArgumentError("malformed request");
                }
                return handler(request);
              });
  }
  // The handler must `Start` the stream.
  void HandleStream(const char* method,
                    std::function<void(const std::shared_ptr<Stream>&)> handler);
  // Call once, after the handlers are set.
  void Serve();

  // Closes the port, cancels the calls and stops the loop. Not from the loop itself.
  void Stop();

  const Address& address() const;
  EventLoop& loop();

 private:
  class Impl;
  using RawHandler = std::function<absl::StatusOr<Reply>(const std::string& request)>;

  Server();
  void HandleRaw(const char* method, RawHandler handler);

  std::unique_ptr<Impl> impl_;
};

}  // namespace minispark::rpc
