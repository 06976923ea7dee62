#pragma once

#include <absl/time/time.h>

#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>

#include "driver/connect/errors.h"

namespace minispark::connect {

// One ExecutePlan request, and the responses between the thread that runs it and the call that
// sends them. It outlives a broken call, so the client can go on where it was. Thread-safe.
class Operation {
 public:
  // An ExecutePlanResponse without its ids, in two parts.
  struct Response {
    std::string head;
    rpc::Reply rest;
    bool is_last = false;
  };

  Operation(std::vector<std::string> tags, int64_t buffer_bytes)
      : tags_(std::move(tags)), buffer_bytes_(buffer_bytes) {}

  const std::vector<std::string>& tags() const { return tags_; }
  int64_t buffer_bytes() const { return buffer_bytes_; }

  // Blocks while the buffer is full. This and `StopIfCancelled` throw Cancelled.
  void Send(Response response);
  void StopIfCancelled() const;
  // Each ends it.
  void Finish(Response last);
  void Fail(Failure failure);

  // Whether it is still running.
  bool Cancel();
  bool is_cancelling() const;

  // Gives `write` each response after the one numbered `after`, until they end or it returns false.
  // After `patience` without one, it adds what `progress` gives. A later call takes over from it.
  std::optional<Failure> Stream(int64_t after, absl::Duration patience,
                                const std::function<bool(int64_t, const Response&)>& write,
                                const std::function<Response()>& progress);
  // The client has all up to this one.
  void Release(int64_t number);
  // Whether no call has been sending it for so long.
  bool IsDetachedFor(absl::Duration time) const;

 private:
  void Add(Response response);
  void DropFirst();

  const std::vector<std::string> tags_;
  const int64_t buffer_bytes_;

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Response> responses_;
  // Responses count from 1.
  int64_t dropped_ = 0;
  int64_t sent_ = 0;
  int64_t sent_bytes_ = 0;
  int64_t unsent_bytes_ = 0;
  int attachments_ = 0;
  std::optional<absl::Time> detached_at_;
  bool cancelled_ = false;
  bool ended_ = false;
  std::optional<Failure> failure_;
};

}  // namespace minispark::connect
