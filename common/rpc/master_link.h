#pragma once

#include <functional>
#include <memory>
#include <string>

#include "common/rpc/client.h"

namespace minispark::rpc {

// A worker's or a driver's stream to the master, opened again whenever it ends. Each new one begins
// with a hello that tells the owner's whole state, so nothing that was lost in between matters.
// Only for its loop, which must stop before this is destroyed.
class MasterLink {
 public:
  struct Handlers {
    // Sends the hello.
    std::function<void()> greet;
    // The master has never answered, and the link gives up.
    std::function<void(const std::string& why)> on_unreachable;
    // Once for each outage.
    std::function<void(const std::string& why)> on_lost;
  };

  MasterLink(EventLoop& loop, Client& client, Address master, const char* method)
      : loop_(loop), client_(client), master_(std::move(master)), method_(method) {}

  template <class Message>
  void Open(Handlers handlers, std::function<void(const Message&)> on_message) {
    handlers_ = std::move(handlers);
    start_stream_ = [this, on_message = std::move(on_message)] {
      stream_->Start<Message>(
          [this, &on_message](Message& message, std::string_view) {
            up_ = ever_up_ = true;
            failures_ = 0;
            on_message(message);
          },
          [this](const absl::Status& why) { Retry(why); });
    };
    Connect();
  }

  // Does nothing between two streams.
  void Send(const google::protobuf::MessageLite& message);
  // For good.
  void Close();

  // Whether the master has answered on the present stream.
  bool up() const { return up_; }
  std::string url() const { return master_.ToMasterUrl(); }

 private:
  void Connect();
  void Disconnect();
  void Retry(const absl::Status& why);

  EventLoop& loop_;
  Client& client_;
  const Address master_;
  const char* const method_;
  Handlers handlers_;
  std::function<void()> start_stream_;
  std::shared_ptr<Stream> stream_;
  int failures_ = 0;
  bool up_ = false;
  bool ever_up_ = false;
  bool closed_ = false;
};

}  // namespace minispark::rpc
