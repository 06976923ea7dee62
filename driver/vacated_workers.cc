#include "driver/vacated_workers.h"

#include <condition_variable>
#include <deque>
#include <thread>

#include "common/logging.h"
#include "common/rpc/client.h"
#include "common/rpc/methods.h"
#include "proto/cluster.pb.h"
#include "proto/files.pb.h"

namespace minispark {

// Makes the calls one by one, on a thread of its own.
class VacatedWorkers::Caller {
 public:
  explicit Caller(rpc::Credentials credentials)
      : client_(std::move(credentials), absl::Seconds(30)) {}

  void Post(const std::string& address, const proto::RemoveFilesRequest& request) {
    const std::lock_guard lock(mutex_);
    calls_.emplace_back(address, request);
    posted_.notify_one();
  }

 private:
  void Run(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (posted_.wait(lock, stop, [this] { return !calls_.empty(); }) && !stop.stop_requested()) {
      const auto [address, request] = std::move(calls_.front());
      calls_.pop_front();
      lock.unlock();
      const auto reply =
          client_.Call(address, rpc::kRemoveFiles, request, [&] { return stop.stop_requested(); });
      if (!reply.ok() && !stop.stop_requested()) {
        LogInfo("The worker at %s keeps files that are no longer needed: %s", address,
                rpc::DescribeFailure(reply.status()));
      }
      lock.lock();
    }
  }

  rpc::Client client_;
  std::mutex mutex_;
  std::condition_variable_any posted_;
  std::deque<std::pair<std::string, proto::RemoveFilesRequest>> calls_;
  std::jthread thread_{[this](const std::stop_token& stop) { Run(stop); }};
};

VacatedWorkers::VacatedWorkers() = default;
VacatedWorkers::~VacatedWorkers() = default;

void VacatedWorkers::OnExecutorAdded(const proto::ExecutorGrant& grant) {
  app_ = grant.app();
  Worker& worker = workers_[grant.worker().id()];
  worker.address = grant.worker().address();
  worker.executors.insert(grant.id());
}

void VacatedWorkers::OnExecutorLost(int executor) {
  for (auto& [id, worker] : workers_) worker.executors.erase(executor);
}

void VacatedWorkers::RemoveShuffle(int stage) {
  proto::RemoveFilesRequest request;
  request.set_shuffle(stage);
  Send(request);
}

void VacatedWorkers::RemoveBroadcast(int64_t blob) {
  proto::RemoveFilesRequest request;
  request.set_broadcast(blob);
  Send(request);
}

void VacatedWorkers::Send(proto::RemoveFilesRequest& request) {
  request.set_app(app_);
  for (const auto& [id, worker] : workers_) {
    if (!worker.executors.empty()) continue;
    if (caller_ == nullptr) {
      absl::StatusOr<rpc::Credentials> credentials = rpc::Credentials::Load();
      if (!credentials.ok()) return LogWarning("%s", credentials.status().message());
      caller_ = std::make_unique<Caller>(*std::move(credentials));
    }
    caller_->Post(worker.address, request);
  }
}

}  // namespace minispark
