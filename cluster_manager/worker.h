#pragma once

#include <future>
#include <list>
#include <map>
#include <memory>

#include "cluster_manager/job_process.h"
#include "common/ids.h"
#include "common/rpc/master_link.h"
#include "common/rpc/server.h"
#include "common/scratch_dir.h"

namespace minispark {

struct WorkerOptions {
  rpc::Address master;
  // Empty for the address that leads to the master.
  std::string host;
  int port = 0;
  int cores = 1;
  int64_t memory = 0;
  std::filesystem::path work_dir;
  // Silence after which the worker and the master count each other as lost.
  absl::Duration timeout;
};

// Starts and reaps a host's executors and drivers, keeps their logs and serves their shuffle files.
// All of that goes on while the master is away.
class Worker {
 public:
  // Blocks until the master has taken the worker in. It works until destroyed.
  static absl::StatusOr<std::unique_ptr<Worker>> Start(const WorkerOptions& options);
  ~Worker();

  const rpc::Address& address() const { return file_server_->address(); }

  // Asks applications to move their work and their files elsewhere. `on_drained` is called on
  // another thread once all have.
  void Drain(std::function<void()> on_drained);

 private:
  struct Executor {
    proto::RunningExecutor state;
    std::shared_ptr<JobProcess> process;
  };
  struct App {
    std::shared_ptr<AppFiles> files;
    std::map<int, Executor> executors;
  };
  struct Driver {
    proto::HostedDriver state;
    std::shared_ptr<JobProcess> process;
  };

  Worker(WorkerOptions options, rpc::Credentials credentials, ScratchDir scratch,
         std::unique_ptr<rpc::Server> file_server);

  void Connect();
  void SayHello();
  void OnMessage(const proto::MasterToWorker& message);
  void Launch(const proto::LaunchExecutor& launch);
  void LaunchDriver(proto::LaunchDriver launch);
  Executor* FindExecutor(AppId app, int id);
  void EndApp(AppId id);
  void EndDriver(AppId id);
  void CheckDrained();
  // For work that blocks.
  void RunInBackground(std::function<void()> work);

  const WorkerOptions options_;
  const uint64_t id_ = RandomId();
  const rpc::Credentials credentials_;
  const ScratchDir scratch_;
  // Has its own loop, so that heartbeats never wait behind a read.
  const std::unique_ptr<rpc::Server> file_server_;
  rpc::Client client_;
  rpc::EventLoop loop_;

  // Only on `loop_`.
  rpc::MasterLink master_;
  std::optional<std::promise<absl::Status>> first_welcome_;
  // Set while draining.
  std::function<void()> on_drained_;
  std::map<AppId, App> apps_;
  std::map<AppId, Driver> drivers_;
  std::list<std::future<void>> background_;
};

}  // namespace minispark
