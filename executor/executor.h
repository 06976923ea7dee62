#pragma once

#include <absl/time/time.h>
#include <pthread.h>

#include <condition_variable>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "common/rpc/event_loop.h"
#include "common/serialization/shared_bytes.h"
#include "executor/environment.h"
#include "executor/task_runner.h"
#include "proto/execution.pb.h"

namespace minispark {

// Runs tasks on one thread for each slot. It is the same in an executor process and embedded in the
// driver: commands come in and reports go out on `loop`.
class Executor {
 public:
  using ReportHandler = std::function<void(proto::ExecutorReport&, const SharedBytes& results)>;

  Executor(Environment& env, rpc::EventLoop& loop, ReportHandler on_report);

  // Only on the loop.
  void Handle(proto::ExecutorCommand& command);

  // Kills the tasks and ends the threads. Call it before destruction. False if user code has not
  // returned within `patience`: the executor must then never be destroyed.
  [[nodiscard]] bool Stop(absl::Duration patience);

 private:
  struct QueuedTask {
    TaskInfo info;
    std::shared_ptr<StageProgram> program;
    std::chrono::steady_clock::time_point since;
  };

  // What one message to the driver takes along.
  struct Parcel {
    proto::ExecutorReport reports;
    ByteWriter results;
  };

  void RunSlot();
  void RunJanitor();
  // These four require the lock.
  void QueueChores(const proto::ExecutorCommand& command);
  void Kill(int64_t task);
  void ReportUnstarted(const QueuedTask& task, proto::TaskReport::Outcome outcome);
  void AddReport(proto::TaskReport report, ByteWriter& result);
  void SendReports();
  void WatchQueue();

  Environment& env_;
  rpc::EventLoop& loop_;
  const ReportHandler on_report_;
  std::vector<pthread_t> slots_;
  std::thread janitor_;

  // Only on the loop.
  std::map<int, std::shared_ptr<StageProgram>> programs_;
  bool watching_ = false;

  // Guards the rest.
  std::mutex mutex_;
  std::condition_variable task_ready_;
  std::condition_variable chore_ready_;
  std::condition_variable task_ended_;
  std::deque<QueuedTask> queue_;
  std::map<int64_t, TaskContext*> running_;
  // Slow file work, which neither tasks nor heartbeats should wait for.
  std::deque<std::function<void()>> chores_;
  // Reports go into the last. There is always one.
  std::vector<Parcel> parcels_{1};
  bool send_posted_ = false;
  int64_t tasks_started_ = 0;
  bool stopping_ = false;
};

}  // namespace minispark
