#pragma once

#include <future>
#include <memory>

#include "cluster_manager/applications.h"
#include "cluster_manager/submissions.h"
#include "common/rpc/server.h"

namespace minispark {

// Takes the calls of workers, drivers and the command line. It never sees a task, and running
// applications outlive it: workers and drivers tell the next one all that it needs. All of it runs
// on the server's loop.
class Master {
 public:
  // Serves until destroyed. Submissions are kept in `submissions_dir`.
  Master(std::unique_ptr<rpc::Server> server, const std::filesystem::path& submissions_dir);
  ~Master();

  const rpc::Address& address() const { return server_->address(); }

  // For when no master will follow. Blocks until the drivers have heard, or for a second.
  void EndApplications();

 private:
  using StreamPtr = std::shared_ptr<rpc::Stream>;

  void HandleCommands();
  void AcceptWorker(const StreamPtr& stream);
  void Register(const StreamPtr& stream, proto::WorkerHello hello);
  void OnWorkerMessage(uint64_t id, const proto::WorkerToMaster& message);
  void RemoveWorker(uint64_t id, const std::string& why);
  void AcceptDriver(const StreamPtr& stream);
  absl::Status Kill(AppId id);

  const std::unique_ptr<rpc::Server> server_;
  WorkerRoster workers_;
  Applications apps_;
  Submissions submissions_;
  // A call that is repeated gets the same answer.
  std::set<AppId> killed_lately_;
};

}  // namespace minispark
