// gRPC calls as bytes, each on a thread that may block. A generated service could not read deeply
// nested plans, nor send results without copying them.
#pragma once

#include <absl/status/status.h>

#include <functional>
#include <memory>
#include <set>
#include <string>

#include "common/rpc/server.h"
#include "driver/connect/endpoint.h"
#include "driver/connect/threads.h"

namespace minispark::connect {

// How a call ends.
struct Outcome {
  absl::Status status;
  // A google.rpc.Status, or empty.
  std::string details;
};

class Call {
 public:
  // Without its service.
  virtual std::string method() const = 0;
  // False after the last message, or if the client is gone.
  virtual bool Read(std::string& message) = 0;
  // One message, made of both parts. It blocks while the client lags, and is false if that is gone.
  virtual bool Write(std::string head, const rpc::Reply& rest = {}) = 0;
  // The last message. It goes out with the call's outcome, if that is good.
  virtual void Answer(std::string message) = 0;

 protected:
  ~Call() = default;
};

// A call without the token reaches no handler. Errors are thrown.
class Listener {
 public:
  static constexpr int kMaxMessageBytes = 128 << 20;

  // `handler` must not throw. `threads` must outlive this. Waking a thread takes longer than the
  // `quick` methods do, so they get none: they read one message, never wait, and `Answer`.
  Listener(const Endpoint& endpoint, Threads& threads, std::set<std::string> quick,
           std::function<Outcome(Call&)> handler);
  // Cancels the calls, and waits until `threads` is idle.
  ~Listener();

  int port() const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace minispark::connect
