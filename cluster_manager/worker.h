#pragma once

#include <future>
#include <list>
#include <map>
#include <memory>

#include "cluster_manager/executor_process.h"
#include "common/ids.h"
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

// Starts and reaps a host's executors, keeps their logs and serves their shuffle files. If it loses
// the master, it ends its executors and tries to register again.
class Worker {
 public:
  // Blocks until the master has taken the worker in. It works until destroyed.
  static absl::StatusOr<std::unique_ptr<Worker>> Start(const WorkerOptions& options);
  ~Worker();

  const rpc::Address& address() const { return file_server_->address(); }

 private:
  struct App {
    std::shared_ptr<AppFiles> files;
    std::map<int, std::shared_ptr<ExecutorProcess>> executors;
  };

  Worker(WorkerOptions options, rpc::Credentials credentials, ScratchDir scratch,
         std::unique_ptr<rpc::Server> file_server);

  void Connect();
  void OnDisconnect(const std::string& why);
  void OnMessage(const proto::MasterToWorker& message);
  void Launch(const proto::LaunchExecutor& launch);
  void EndApp(AppId id);
  // For work that blocks.
  void RunInBackground(std::function<void()> work);

  const WorkerOptions options_;
  const rpc::Credentials credentials_;
  const ScratchDir scratch_;
  // Has its own loop, so that heartbeats never wait behind a read.
  const std::unique_ptr<rpc::Server> file_server_;
  rpc::Client client_;
  rpc::EventLoop loop_;

  // Only on `loop_`.
  std::shared_ptr<rpc::Stream> master_;
  std::optional<std::promise<absl::Status>> first_welcome_;
  bool registered_ = false;
  std::map<AppId, App> apps_;
  std::list<std::future<void>> background_;
};

}  // namespace minispark
