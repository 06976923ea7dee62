#include "driver/master_session.h"

#include "common/logging.h"
#include "common/rpc/methods.h"

namespace minispark {
namespace {

// For workers that were started together with the application.
constexpr absl::Duration kFirstWorkerPatience = absl::Seconds(1);

}  // namespace

MasterSession::MasterSession(rpc::EventLoop& loop, rpc::Client& client, const rpc::Address& master,
                             const AppSetup& app, Listener& listener)
    : loop_(loop),
      app_(app),
      listener_(listener),
      link_(loop, client, master, rpc::kConnectDriver) {}

void MasterSession::Open(proto::AppDescription description, std::optional<int> limit) {
  description_ = std::move(description);
  limit_ = limit;
  const auto on_unreachable = [this](const std::string& why) {
    listener_.OnHopeless(absl::StrFormat("Cannot reach the master at %s: %s.", link_.url(), why));
  };
  const auto on_lost = [this](const std::string& why) {
    if (closing_ != nullptr) return FinishClosing();
    obstacle_ = absl::StrFormat("Lost the master at %s: %s.", link_.url(), why);
    LogWarning("%s Going on with the executors that run", obstacle_);
    WatchForStarvation();
  };
  link_.Open<proto::MasterToDriver>({[this] { SayHello(); }, on_unreachable, on_lost},
                                    [this](const auto& message) { OnMessage(message); });
}

void MasterSession::Close(std::shared_ptr<std::promise<void>> done) {
  closing_ = std::move(done);
  if (!link_.up()) return FinishClosing();
  proto::DriverToMaster message;
  message.mutable_goodbye();
  link_.Send(message);
}

void MasterSession::FinishClosing() {
  link_.Close();
  if (closing_ != nullptr) std::exchange(closing_, nullptr)->set_value();
}

void MasterSession::SayHello() {
  proto::DriverToMaster message;
  proto::DriverHello& hello = *message.mutable_hello();
  *hello.mutable_app() = description_;
  *hello.mutable_resources() = Request();
  for (const auto& [id, grant] : grants_) *hello.add_executors() = grant;
  hello.mutable_workers()->Add(workers_.begin(), workers_.end());
  hello.set_next_executor(next_executor_);
  link_.Send(message);
}

void MasterSession::OnMessage(const proto::MasterToDriver& message) {
  if (message.has_ended()) {
    listener_.OnHopeless(
        absl::StrFormat("Lost the master at %s: %s.", link_.url(), message.ended()));
    FinishClosing();
  } else if (closing_ != nullptr) {
    return;
  } else if (message.has_allocation()) {
    OnAllocation(message.allocation());
  } else if (message.has_exited()) {
    listener_.OnExited(message.exited());
  } else if (message.has_worker_lost()) {
    ForgetWorker(message.worker_lost());
  } else if (message.has_worker_draining()) {
    listener_.OnWorkerDraining(message.worker_draining());
  } else if (message.has_killed()) {
    app_.on_killed();
  }
}

void MasterSession::OnAllocation(const proto::Allocation& allocation) {
  for (const proto::ExecutorGrant& grant : allocation.granted()) {
    grants_[grant.id()] = grant;
    workers_.insert(grant.worker().id());
    next_executor_ = grant.id() + 1;
    proto::DriverToMaster message;
    message.set_launch_executor(grant.id());
    link_.Send(message);
    listener_.OnGranted(grant);
  }
  if (allocation.queued() && !std::exchange(told_of_queue_, true)) {
    absl::FPrintF(stderr, "minispark: waiting for cores that other applications hold.\n");
  }
  obstacle_ = allocation.unsatisfiable();
  WatchForStarvation();
}

void MasterSession::Kill(int executor) {
  grants_.erase(executor);
  proto::DriverToMaster message;
  message.set_kill_executor(executor);
  link_.Send(message);
  WatchForStarvation();
}

void MasterSession::SetLimit(int limit) {
  limit_ = limit;
  SendRequest();
}

void MasterSession::Avoid(uint64_t worker) {
  if (!avoided_.insert(worker).second) return;
  SendRequest();
  loop_.After(app_.config.Duration(settings::kExcludeTimeout), [this, worker] {
    avoided_.erase(worker);
    SendRequest();
  });
}

void MasterSession::Release(uint64_t worker) {
  proto::DriverToMaster message;
  message.set_release_worker(worker);
  link_.Send(message);
  ForgetWorker(worker);
}

void MasterSession::ForgetWorker(uint64_t worker) {
  listener_.OnWorkerLost(worker);
  workers_.erase(worker);
  std::erase_if(grants_, [&](const auto& entry) { return entry.second.worker().id() == worker; });
  WatchForStarvation();
}

proto::ResourceRequest MasterSession::Request() const {
  proto::ResourceRequest request;
  request.set_executors(app_.config.Number(settings::kExecutorInstances));
  request.set_cores(app_.config.Number(settings::kExecutorCores));
  request.set_memory(app_.config.Number(settings::kExecutorMemory));
  if (limit_) request.set_limit(*limit_);
  request.mutable_avoided_workers()->Add(avoided_.begin(), avoided_.end());
  return request;
}

void MasterSession::SendRequest() {
  proto::DriverToMaster message;
  *message.mutable_resources() = Request();
  link_.Send(message);
}

// Every way of ending up with no executor and no prospect of one comes through here.
void MasterSession::WatchForStarvation() {
  const bool starving = grants_.empty() && !obstacle_.empty();
  if (std::exchange(starving_, starving) == starving || !starving) return;
  const bool is_new = next_executor_ == 0 && link_.up();
  loop_.After(is_new ? kFirstWorkerPatience : app_.config.Duration(settings::kExecutorWait),
              [this, number = ++starvations_] {
                if (starving_ && starvations_ == number) listener_.OnHopeless(obstacle_);
              });
}

}  // namespace minispark
