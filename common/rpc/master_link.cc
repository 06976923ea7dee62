#include "common/rpc/master_link.h"

#include <algorithm>

namespace minispark::rpc {
namespace {

constexpr absl::Duration kAnswerPatience = absl::Seconds(5);
constexpr absl::Duration kRetryStep = absl::Milliseconds(50);
constexpr absl::Duration kLongestRetryDelay = absl::Seconds(1);
constexpr int kFirstAttempts = 3;

}  // namespace

void MasterLink::Send(const google::protobuf::MessageLite& message) {
  if (stream_ != nullptr) stream_->Send(message);
}

void MasterLink::Close() {
  closed_ = true;
  up_ = false;
  Disconnect();
}

void MasterLink::Connect() {
  if (closed_) return;
  auto stream = client_.OpenStream(loop_, master_, method_);
  if (!stream.ok()) return Retry(stream.status());
  stream_ = *std::move(stream);
  start_stream_();
  handlers_.greet();
  loop_.After(kAnswerPatience, [this, attempt = std::weak_ptr(stream_)] {
    if (!up_ && stream_ != nullptr && attempt.lock() == stream_) {
      Retry(absl::DeadlineExceededError("it did not answer in time"));
    }
  });
}

void MasterLink::Disconnect() {
  if (stream_ != nullptr) std::exchange(stream_, nullptr)->Cancel();
}

void MasterLink::Retry(const absl::Status& why) {
  Disconnect();
  ++failures_;
  const bool may_pass = absl::IsUnavailable(why) || absl::IsCancelled(why);
  if (!ever_up_ && (!may_pass || failures_ == kFirstAttempts)) {
    return handlers_.on_unreachable(DescribeFailure(why));
  }
  loop_.After(std::min(kRetryStep * failures_, kLongestRetryDelay), [this] { Connect(); });
  if (std::exchange(up_, false)) handlers_.on_lost(DescribeFailure(why));
}

}  // namespace minispark::rpc
