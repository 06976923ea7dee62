#pragma once

#include <deque>
#include <mutex>

#include "common/rpc/client.h"
#include "common/status.h"
#include "tests/cluster/harness/process.h"

namespace minispark::test {

// Lets a test play a worker, a driver or an executor to a real process, message by message.
template <class Incoming>
class ScriptedPeer {
 public:
  ScriptedPeer(const rpc::Credentials& credentials, const rpc::Address& address, const char* method)
      : client_(credentials, absl::Seconds(30)),
        stream_(ValueOrThrow(client_.OpenStream(loop_, address, method))) {
    loop_.Call([this] {
      stream_->Start<Incoming>(
          [this](Incoming& message, std::string_view) {
            const std::lock_guard lock(mutex_);
            received_.push_back(message);
          },
          [](const absl::Status&) {});
    });
  }
  ScriptedPeer(const ScriptedPeer&) = delete;
  ScriptedPeer& operator=(const ScriptedPeer&) = delete;
  ~ScriptedPeer() { loop_.Stop(); }

  void Send(const google::protobuf::MessageLite& message) {
    loop_.Call([&] { stream_->Send(message); });
  }

  // Skips all messages before the first one that is wanted.
  Incoming Await(const std::function<bool(const Incoming&)>& is_wanted) {
    Incoming message;
    WaitUntil("the awaited message comes", [&] {
      const std::lock_guard lock(mutex_);
      while (!received_.empty()) {
        message = received_.front();
        received_.pop_front();
        if (is_wanted(message)) return true;
      }
      return false;
    });
    return message;
  }

 private:
  rpc::Client client_;
  rpc::EventLoop loop_;
  const std::shared_ptr<rpc::Stream> stream_;
  std::mutex mutex_;
  std::deque<Incoming> received_;
};

}  // namespace minispark::test
