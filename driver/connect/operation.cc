#include "driver/connect/operation.h"

#include <absl/cleanup/cleanup.h>
#include <absl/time/clock.h>

#include "common/columnar/sql_error.h"

namespace minispark::connect {
namespace {

int64_t SizeOf(const Operation::Response& response) {
  return static_cast<int64_t>(response.head.size() + response.rest.size);
}

}  // namespace

void Operation::Send(Response response) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return cancelled_ || unsent_bytes_ < buffer_bytes_; });
  if (cancelled_) throw Cancelled("");
  Add(std::move(response));
}

void Operation::StopIfCancelled() const {
  if (is_cancelling()) throw Cancelled("");
}

void Operation::Finish(Response last) {
  const std::lock_guard lock(mutex_);
  ended_ = true;
  Add(std::move(last));
}

void Operation::Fail(Failure failure) {
  const std::lock_guard lock(mutex_);
  ended_ = true;
  failure_ = std::move(failure);
  changed_.notify_all();
}

bool Operation::Cancel() {
  const std::lock_guard lock(mutex_);
  cancelled_ = true;
  changed_.notify_all();
  return !ended_;
}

bool Operation::is_cancelling() const {
  const std::lock_guard lock(mutex_);
  return cancelled_ && !ended_;
}

std::optional<Failure> Operation::Stream(int64_t after, absl::Duration patience,
                                         const std::function<bool(int64_t, const Response&)>& write,
                                         const std::function<Response()>& progress) {
  std::unique_lock lock(mutex_);
  if (after < dropped_ || after > sent_) {
    throw sql::SqlError("INVALID_CURSOR.POSITION_NOT_AVAILABLE",
                        "The results after response " + std::to_string(after) + " are not kept.");
  }
  const int attachment = ++attachments_;
  detached_at_.reset();
  changed_.notify_all();
  const absl::Cleanup detach = [&] {
    if (!lock) lock.lock();
    if (attachment == attachments_) detached_at_ = absl::Now();
  };
  const auto has_next = [&] { return after < dropped_ + std::ssize(responses_); };
  while (true) {
    const bool woken = changed_.wait_for(lock, absl::ToChronoNanoseconds(patience), [&] {
      return has_next() || ended_ || attachment != attachments_;
    });
    if (attachment != attachments_ || after < dropped_)
      throw sql::SqlError("INVALID_CURSOR.DISCONNECTED",
                          "Another call has taken over the results.");
    if (!woken) {
      lock.unlock();
      Response news = progress();
      lock.lock();
      if (!has_next() && !ended_) Add(std::move(news));
      continue;
    }
    if (!has_next()) return failure_;
    const Response response = responses_[after++ - dropped_];
    if (after > sent_) {
      sent_ = after;
      sent_bytes_ += SizeOf(response);
      unsent_bytes_ -= SizeOf(response);
      while (dropped_ + 1 < sent_ && sent_bytes_ - SizeOf(response) > buffer_bytes_) DropFirst();
      changed_.notify_all();
    }
    lock.unlock();
    if (!write(after, response)) return std::nullopt;
    lock.lock();
  }
}

void Operation::Release(int64_t number) {
  const std::lock_guard lock(mutex_);
  while (dropped_ < std::min(number, sent_)) DropFirst();
}

bool Operation::IsDetachedFor(absl::Duration time) const {
  const std::lock_guard lock(mutex_);
  return detached_at_ && absl::Now() - *detached_at_ > time;
}

void Operation::Add(Response response) {
  unsent_bytes_ += SizeOf(response);
  responses_.push_back(std::move(response));
  changed_.notify_all();
}

void Operation::DropFirst() {
  sent_bytes_ -= SizeOf(responses_.front());
  responses_.pop_front();
  ++dropped_;
}

}  // namespace minispark::connect
