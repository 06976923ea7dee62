#pragma once

#include <absl/status/status.h>
#include <absl/time/time.h>
#include <google/protobuf/message_lite.h>

#include <deque>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "common/rpc/chaos.h"
#include "common/rpc/event_loop.h"

namespace grpc {
class ByteBuffer;
}

namespace minispark::rpc {

// One end of a long bidirectional call, used only on its event loop.
//
// A message is a protobuf and an attachment of raw bytes, of any size. On the wire it is cut into
// pieces, each led by a byte that says whether more follow. An empty piece is a heartbeat: a peer
// that sends nothing for the stream's timeout counts as gone.
class Stream : public std::enable_shared_from_this<Stream> {
 public:
  using CloseHandler = std::function<void(const absl::Status& why)>;

  // What the client's and the server's end of a gRPC call have in common.
  class Transport {
   public:
    virtual ~Transport() = default;
    virtual void Read(grpc::ByteBuffer* piece, void* tag) = 0;
    virtual void Write(const grpc::ByteBuffer& piece, void* tag) = 0;
    virtual void Cancel() = 0;
    // Calls `begin` once reads and writes may start, or with false if they never may.
    virtual void Open(EventLoop& loop, std::function<void(bool)> begin) = 0;
    virtual Fate FateOfNextMessage() { return {}; }
    // After a failed read: finds out why.
    virtual void Explain(EventLoop& loop, CloseHandler done) = 0;
  };

  Stream(EventLoop& loop, std::unique_ptr<Transport> transport, absl::Duration timeout);
  ~Stream();

  // `on_close` runs at most once, and never after `Cancel`. Both handlers are dropped at the end,
  // so they may own the stream.
  template <class Message>
  void Start(std::function<void(Message&, std::string_view attachment)> on_message,
             CloseHandler on_close) {
    StartRaw(
        [on_message = std::move(on_message)](std::string_view head, std::string_view attachment) {
          Message message;
          if (!message.ParseFromArray(head.data(), head.size())) return false;
          on_message(message, attachment);
          return true;
        },
        std::move(on_close));
  }

  // Queues the message. Does nothing once the stream has ended.
  void Send(const google::protobuf::MessageLite& message, std::string_view attachment = {});

  // Ends the call at once. What is still queued is lost.
  void Cancel();

 private:
  using RawHandler = std::function<bool(std::string_view head, std::string_view attachment)>;

  void StartRaw(RawHandler on_message, CloseHandler on_close);
  void Explain();
  void ReadNext();
  void OnPiece();
  void WriteNext();
  void ScheduleBeat();
  void Fail(const absl::Status& why);

  EventLoop& loop_;
  const std::unique_ptr<Transport> transport_;
  const absl::Duration timeout_;
  RawHandler on_message_;
  CloseHandler on_close_;
  const std::unique_ptr<grpc::ByteBuffer> piece_;
  std::string incoming_;
  std::deque<std::string> outgoing_;
  bool can_write_ = false;
  bool ended_ = false;
  int silent_beats_ = 0;
};

}  // namespace minispark::rpc
