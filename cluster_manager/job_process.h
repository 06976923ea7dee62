#pragma once

#include <functional>
#include <mutex>

#include "cluster_manager/app_files.h"
#include "cluster_manager/guarded_process.h"

namespace minispark {

// A job's binary that a worker runs, as an executor or as a driver. Use each object for one run.
class JobProcess {
 public:
  // Each fetches the files, starts the process, and blocks until it and all that it started have
  // ended. An executor that takes more than its memory and the overhead is killed.
  proto::ProcessExit RunExecutor(const proto::LaunchExecutor& launch, AppFiles& files,
                                 const std::function<void(pid_t)>& on_started);
  proto::ProcessExit RunDriver(const proto::LaunchDriver& launch, AppFiles& files,
                               const std::string& master_url);

  // From any thread, at any time.
  void Kill();

 private:
  absl::Status StartExecutor(const proto::LaunchExecutor& launch, AppFiles& files);
  absl::Status StartDriver(const proto::LaunchDriver& launch, AppFiles& files,
                           const std::string& master_url);
  absl::Status Start(SpawnOptions options, const std::string& output, const std::string& error);

  std::mutex mutex_;
  std::unique_ptr<GuardedProcess> process_;
  bool killed_ = false;
};

}  // namespace minispark
