#include "driver/connect/sessions.h"

#include <absl/time/clock.h>

#include "driver/connect/messages.h"

namespace minispark::connect {
namespace {

constexpr size_t kKeptFailures = 20;
constexpr size_t kMaxIdBytes = 256;

bool IsAny(const std::string& /*id*/, const Operation& /*operation*/) { return true; }

}  // namespace

Session::Session(const Context& context)
    : state_(std::make_shared<sql::SessionState>(context, sql::SessionState::Settings())),
      used_at_(absl::Now()) {}

Session::~Session() = default;

void Session::AddOperation(const std::string& id, const std::shared_ptr<Operation>& operation) {
  if (id.size() > kMaxIdBytes) throw SqlError("INVALID_HANDLE.FORMAT", "An id is too long.");
  const std::lock_guard lock(mutex_);
  if (abandoned_.contains(id) || !operations_.emplace(id, operation).second)
    throw SqlError("INVALID_HANDLE.OPERATION_ALREADY_EXISTS",
                   "The operation " + id + " was sent before.");
}

std::shared_ptr<Operation> Session::GetOperation(const std::string& id) const {
  const std::lock_guard lock(mutex_);
  if (const auto found = operations_.find(id); found != operations_.end()) return found->second;
  if (!abandoned_.contains(id))
    throw SqlError("INVALID_HANDLE.OPERATION_NOT_FOUND", "There is no operation " + id + ".");
  throw SqlError("INVALID_HANDLE.OPERATION_ABANDONED",
                 "The operation " + id + " was given up, as its client stayed away too long.");
}

std::vector<std::string> Session::Interrupt(
    const std::function<bool(const std::string& id, const Operation&)>& is_meant) {
  std::vector<std::string> ids;
  const std::lock_guard lock(mutex_);
  for (const auto& [id, operation] : operations_) {
    if (!is_meant(id, *operation) || !operation->Cancel()) continue;
    state_->CancelJobs(JobGroupOf(id));
    ending_[id] = operation;
    ids.push_back(id);
  }
  return ids;
}

void Session::Release(const std::string& id, std::optional<int64_t> number) {
  if (!number) Interrupt([&](const std::string& each, const Operation&) { return each == id; });
  const std::lock_guard lock(mutex_);
  const auto found = operations_.find(id);
  if (found == operations_.end()) return;
  if (number) return found->second->Release(*number);
  operations_.erase(found);
  used_at_ = absl::Now();
}

void Session::Sweep(absl::Duration detached_timeout) {
  std::vector<std::string> stale;
  {
    const std::lock_guard lock(mutex_);
    std::erase_if(ending_, [](const auto& entry) { return !entry.second->is_cancelling(); });
    // Cancelling a group misses a job that had not been asked for yet.
    for (const auto& [id, operation] : ending_) state_->CancelJobs(JobGroupOf(id));
    for (const auto& [id, operation] : operations_) {
      if (operation->IsDetachedFor(detached_timeout)) stale.push_back(*abandoned_.insert(id).first);
    }
  }
  for (const std::string& id : stale) Release(id);
}

void Session::Touch() {
  const std::lock_guard lock(mutex_);
  used_at_ = absl::Now();
}

bool Session::IsIdleFor(absl::Duration time) const {
  const std::lock_guard lock(mutex_);
  return operations_.empty() && absl::Now() - used_at_ > time;
}

std::string Session::KeepFailure(const Failure& failure) {
  const std::lock_guard lock(mutex_);
  if (failures_.size() == kKeptFailures) failures_.pop_front();
  return failures_.emplace_back(NewUuid(), failure).first;
}

std::optional<Failure> Session::FindFailure(const std::string& id) const {
  const std::lock_guard lock(mutex_);
  for (const auto& [each, failure] : failures_) {
    if (each == id) return failure;
  }
  return std::nullopt;
}

SessionPtr Sessions::Get(const Key& key, const std::string& server_id) {
  if (key.id.empty() || key.id.size() + key.user.size() > kMaxIdBytes)
    throw SqlError("INVALID_HANDLE.FORMAT", "A session's id is missing or too long.");
  const std::lock_guard lock(mutex_);
  auto found = sessions_.find(key);
  if (!server_id.empty() && (found == sessions_.end() || found->second->server_id() != server_id)) {
    throw SqlError("INVALID_HANDLE.SESSION_CHANGED",
                   "The session " + key.id +
                       " is gone: it was closed or idle for too long, or the " +
                       "server was restarted. Create a new one.");
  }
  if (found == sessions_.end()) {
    if (sessions_.size() == kMost)
      throw Error("The server has " + std::to_string(kMost) +
                  " sessions. Stop those that are done.");
    found = sessions_.emplace(key, std::make_shared<Session>(context_)).first;
  }
  found->second->Touch();
  return found->second;
}

SessionPtr Sessions::Find(const Key& key) const {
  const std::lock_guard lock(mutex_);
  const auto found = sessions_.find(key);
  return found == sessions_.end() ? nullptr : found->second;
}

void Sessions::Close(const Key& key) {
  std::unique_lock lock(mutex_);
  const auto closed = sessions_.extract(key);
  if (!closed) return;
  closed_.push_back(closed.mapped());
  lock.unlock();
  closed.mapped()->Interrupt(IsAny);
}

void Sessions::CloseAll() {
  std::unique_lock lock(mutex_);
  const std::map<Key, SessionPtr> all = sessions_;
  lock.unlock();
  for (const auto& [key, session] : all) Close(key);
}

void Sessions::Sweep(absl::Duration idle_timeout, absl::Duration detached_timeout) {
  std::unique_lock lock(mutex_);
  std::erase_if(closed_, [](const auto& session) { return session.expired(); });
  std::vector<SessionPtr> all;
  all.reserve(closed_.size() + sessions_.size());
  for (const std::weak_ptr<Session>& session : closed_) all.push_back(session.lock());
  for (const auto& [key, session] : sessions_) all.push_back(session);
  // A call that is under way holds its session, beside the map and the list here.
  std::erase_if(sessions_, [&](const auto& entry) {
    return entry.second.use_count() == 2 && entry.second->IsIdleFor(idle_timeout);
  });
  lock.unlock();
  for (const SessionPtr& session : all) {
    if (session != nullptr) session->Sweep(detached_timeout);
  }
}

}  // namespace minispark::connect
