#pragma once

#include <list>
#include <map>
#include <memory>

#include "cluster_manager/allocation.h"
#include "common/ids.h"
#include "common/rpc/server.h"
#include "proto/cluster.pb.h"

namespace minispark {

// Grants workers' cores and memory to applications, first come first served, and tells each driver
// when an executor or a worker is gone. It never sees a task. All of it runs on the server's loop.
class Master {
 public:
  // Serves until destroyed.
  explicit Master(std::unique_ptr<rpc::Server> server);
  ~Master();

  const rpc::Address& address() const { return server_->address(); }

 private:
  using StreamPtr = std::shared_ptr<rpc::Stream>;

  struct Worker {
    StreamPtr stream;
    proto::WorkerHello hello;
    std::map<std::pair<AppId, int>, proto::ClusterStatus::Executor> executors;
  };
  struct App {
    StreamPtr stream;
    proto::AppDescription description;
    ExecutorRequest request;
    int next_executor = 0;
    // What it was last told, which is not repeated.
    std::optional<std::string> last_notice;
  };

  void AcceptWorker(const StreamPtr& stream);
  void OnWorkerMessage(Worker& worker, const proto::WorkerToMaster& message);
  void RemoveWorker(uint64_t id, const std::string& why);

  void AcceptDriver(const StreamPtr& stream);
  void KillExecutor(AppId app, int executor);
  void RemoveApp(AppId id);
  absl::Status KillApp(AppId id);
  App* FindApp(AppId id);

  void Allocate();
  void AllocateTo(App& app);
  proto::ClusterStatus Status() const;

  const std::unique_ptr<rpc::Server> server_;
  std::map<uint64_t, Worker> workers_;
  // In the order of arrival.
  std::list<App> apps_;
};

}  // namespace minispark
