#pragma once

#include <memory>

#include "driver/connect/endpoint.h"

namespace minispark {
class Context;
namespace internal {
struct Node;
}
}  // namespace minispark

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

  // For `df.rdd`, of a serialized Plan, and for `rdd.toDF()`, which gives the id of a remote
  // relation.
  std::shared_ptr<internal::Node> ArrowFramesOf(const std::string& user, const std::string& session,
                                                const std::string& plan);
  std::string AddArrowFrames(const std::string& user, const std::string& session,
                             const std::shared_ptr<internal::Node>& frames,
                             const std::string& schema);
  // Of a serialized Plan. See binding.h.
  std::shared_ptr<const void> Bind(const std::string& user, const std::string& session,
                                   const std::string& plan);

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace minispark::connect
