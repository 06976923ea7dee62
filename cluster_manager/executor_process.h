#pragma once

#include <sys/types.h>

#include <functional>
#include <mutex>

#include "cluster_manager/app_files.h"

namespace minispark {

// One executor, as its worker sees it.
class ExecutorProcess {
 public:
  explicit ExecutorProcess(proto::LaunchExecutor launch) : launch_(std::move(launch)) {}

  // Starts it, and blocks until it and all that it started have ended. The executor is told to die
  // with the calling thread.
  proto::ExecutorExit Run(AppFiles& files, const rpc::Credentials& credentials,
                          const std::function<void(const proto::ExecutorStarted&)>& on_started);

  // From any thread, at any time.
  void Kill();

 private:
  absl::StatusOr<pid_t> Start(AppFiles& files, const rpc::Credentials& credentials);

  const proto::LaunchExecutor launch_;
  std::mutex mutex_;
  // Set only while the id cannot have been reused.
  pid_t pid_ = 0;
  bool killed_ = false;
};

}  // namespace minispark
