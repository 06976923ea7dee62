// The sessions of a server's clients. Everything here is thread-safe, and throws its errors.
#pragma once

#include <set>

#include "driver/connect/frames.h"
#include "driver/connect/operation.h"
#include "driver/sql/api/session_state.h"

namespace minispark::connect {

class Session {
 public:
  explicit Session(const Context& context);
  ~Session();

  // New for each, so a client notices when its session has been replaced.
  const std::string& server_id() const { return server_id_; }
  const std::shared_ptr<sql::SessionState>& state() const { return state_; }
  Frames& frames() { return frames_; }

  // Throws if the id is taken.
  void AddOperation(const std::string& id, const std::shared_ptr<Operation>& operation);
  std::shared_ptr<Operation> GetOperation(const std::string& id) const;
  std::string JobGroupOf(const std::string& operation) const {
    return server_id_ + "/" + operation;
  }
  // Gives the ids of those that were running.
  std::vector<std::string> Interrupt(
      const std::function<bool(const std::string& id, const Operation&)>& is_meant);
  // It ignores an unknown id. Without a response's number, the operation is cancelled and goes.
  void Release(const std::string& id, std::optional<int64_t> number = {});
  // Frees the operations whose client has not come back.
  void Sweep(absl::Duration detached_timeout);

  void Touch();
  bool IsIdleFor(absl::Duration time) const;

  // Only the latest are kept.
  std::string KeepFailure(const Failure& failure);
  std::optional<Failure> FindFailure(const std::string& id) const;

 private:
  const std::string server_id_ = NewUuid();
  const std::shared_ptr<sql::SessionState> state_;
  Frames frames_;

  mutable std::mutex mutex_;
  absl::Time used_at_;
  std::map<std::string, std::shared_ptr<Operation>> operations_;
  // Those that were let go of while they ran.
  std::map<std::string, std::shared_ptr<Operation>> ending_;
  // Or their client would send them again, and they might write twice.
  std::set<std::string> abandoned_;
  std::deque<std::pair<std::string, Failure>> failures_;
};
using SessionPtr = std::shared_ptr<Session>;

class Sessions {
 public:
  static constexpr size_t kMost = 10'000;

  struct Key {
    auto operator<=>(const Key&) const = default;

    std::string user;
    std::string id;
  };

  explicit Sessions(const Context& context) : context_(context) {}

  // `server_id` is the one that the client has seen, if any. Without it, a new session is made.
  SessionPtr Get(const Key& key, const std::string& server_id);
  // Null if there is none.
  SessionPtr Find(const Key& key) const;
  // Each cancels the operations of those that it closes.
  void Close(const Key& key);
  void CloseAll();
  void Sweep(absl::Duration idle_timeout, absl::Duration detached_timeout);

 private:
  const Context& context_;
  mutable std::mutex mutex_;
  std::map<Key, SessionPtr> sessions_;
  // Their operations may not have ended yet.
  std::vector<std::weak_ptr<Session>> closed_;
};

}  // namespace minispark::connect
