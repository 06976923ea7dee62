#pragma once

#include <memory>

#include "driver/connect/endpoint.h"

namespace minispark {
class Context;
}

namespace minispark::connect {

// A Spark Connect server: one application that runs the queries of many sessions.
class Server {
 public:
  // It serves from now on. `context` must outlive it. Errors are thrown.
  Server(const Context& context, const Endpoint& endpoint);
  // Cancels what is running, and waits for it.
  ~Server();

  int port() const;
  // Frees the sessions and results that clients have left behind. Call it about once a second.
  void Sweep();

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace minispark::connect
