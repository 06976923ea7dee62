#pragma once

#include <future>
#include <map>
#include <set>

#include "common/rpc/master_link.h"
#include "driver/backend.h"

namespace minispark {

// What a driver has asked of the master and been granted. It outlasts a restart of the master, whom
// it then tells all of that again. Only for the backend's loop.
class MasterSession {
 public:
  class Listener {
   public:
    virtual void OnGranted(const proto::ExecutorGrant& grant) = 0;
    virtual void OnExited(const proto::ExecutorExit& exit) = 0;
    virtual void OnWorkerDraining(uint64_t worker) = 0;
    // Its executors are still among `grants` during the call.
    virtual void OnWorkerLost(uint64_t worker) = 0;
    virtual void OnHopeless(const std::string& reason) = 0;

   protected:
    ~Listener() = default;
  };

  MasterSession(rpc::EventLoop& loop, rpc::Client& client, const rpc::Address& master,
                const AppSetup& app, Listener& listener);

  // `limit` is for dynamic allocation.
  void Open(proto::AppDescription description, std::optional<int> limit);
  // Fulfils `done` once the master has freed the executors, or cannot.
  void Close(std::shared_ptr<std::promise<void>> done);

  // The executors that run or are starting.
  const std::map<int, proto::ExecutorGrant>& grants() const { return grants_; }

  void Kill(int executor);
  void SetLimit(int limit);
  // For spark.excludeOnFailure.timeout.
  void Avoid(uint64_t worker);
  bool IsAvoided(uint64_t worker) const { return avoided_.contains(worker); }
  void Release(uint64_t worker);

 private:
  void SayHello();
  void OnMessage(const proto::MasterToDriver& message);
  void OnAllocation(const proto::Allocation& allocation);
  void ForgetWorker(uint64_t worker);
  proto::ResourceRequest Request() const;
  void SendRequest();
  void WatchForStarvation();
  void FinishClosing();

  rpc::EventLoop& loop_;
  const AppSetup& app_;
  Listener& listener_;
  rpc::MasterLink link_;
  proto::AppDescription description_;
  std::optional<int> limit_;
  std::set<uint64_t> avoided_;
  std::map<int, proto::ExecutorGrant> grants_;
  // Those that may hold the application's files.
  std::set<uint64_t> workers_;
  int next_executor_ = 0;
  // Why no executor can be expected for now. Empty if one can.
  std::string obstacle_;
  bool starving_ = false;
  int starvations_ = 0;
  bool told_of_queue_ = false;
  std::shared_ptr<std::promise<void>> closing_;
};

}  // namespace minispark
