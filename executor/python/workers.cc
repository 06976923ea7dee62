#include "executor/python/workers.h"

#include <poll.h>
#include <unistd.h>

#include <deque>
#include <map>
#include <mutex>

#include "common/host.h"
#include "common/process.h"
#include "common/status.h"

namespace minispark::python {

// `minispark/parent.py`. It kills its workers and ends when its socket is closed.
class Parent {
 public:
  explicit Parent(const WorkerKind& kind) : Parent(kind, Channel::NewPair()) {}

  // Nothing if this process is gone.
  std::optional<int> Fork(const Channel& channel) {
    const std::lock_guard lock(mutex_);
    const auto reply = control_.SendChannel(channel) ? control_.Receive() : std::nullopt;
    if (reply && reply->kind == Kind::kError) failure_ = reply->bytes;
    return reply && reply->kind == Kind::kData ? std::optional<int>(reply->number) : std::nullopt;
  }

  // Gives the worker's wait status.
  std::optional<int> Kill(int pid) {
    const std::lock_guard lock(mutex_);
    const auto reply = control_.Send(Kind::kEnd, pid) ? control_.Receive() : std::nullopt;
    return reply ? std::optional<int>(reply->number) : std::nullopt;
  }

  // Once, after `Fork` gave nothing.
  std::string Reap() {
    const std::string exit = DescribeExit(WaitForExit(pid_));
    return failure_.empty() ? "it " + exit : failure_;
  }

 private:
  Parent(const WorkerKind& kind, std::pair<Channel, Channel> ends)
      : control_(std::move(ends.first)) {
    pid_ = ValueOrThrow(
        Spawn({.program = "/usr/bin/env",
               .argv = {"env", kind.interpreter, "-m", "minispark.parent", kind.module},
               // Every worker must hash a text alike.
               .environment = {{"PYTHONHASHSEED", "0"},
                               {"PYTHONPATH", kind.python_path},
                               {"OMP_NUM_THREADS", GetEnv("OMP_NUM_THREADS").value_or("1")}},
               .input = ends.second.fd(),
               .output = STDOUT_FILENO,
               .error = STDERR_FILENO}));
  }

  std::mutex mutex_;
  const Channel control_;
  pid_t pid_ = 0;
  std::string failure_;
};

namespace {

struct Pool {
  std::mutex idle_mutex;
  // The latest last.
  std::deque<std::unique_ptr<Worker>> idle;
  std::mutex parents_mutex;
  std::map<std::string, std::shared_ptr<Parent>> parents;
};

Pool& ThePool() {
  static auto* pool = new Pool;
  return *pool;
}

bool HasHungUp(const Channel& channel) {
  pollfd state = {.fd = channel.fd(), .events = POLLRDHUP};
  return poll(&state, 1, 0) > 0;
}

}  // namespace

std::unique_ptr<Worker> Worker::Take(const WorkerKind& kind) {
  Pool& pool = ThePool();
  {
    const std::lock_guard lock(pool.idle_mutex);
    for (size_t at = pool.idle.size(); at-- > 0;) {
      if (pool.idle[at]->kind_ != kind) continue;
      std::unique_ptr<Worker> worker = std::move(pool.idle[at]);
      pool.idle.erase(pool.idle.begin() + at);
      if (!HasHungUp(worker->channel_)) return worker;
    }
  }
  const std::lock_guard lock(pool.parents_mutex);
  std::shared_ptr<Parent>& parent = pool.parents[kind.interpreter + " " + kind.module];
  while (true) {
    const bool is_new = parent == nullptr;
    if (is_new) parent = std::make_shared<Parent>(kind);
    auto [ours, theirs] = Channel::NewPair();
    if (const std::optional<int> pid = parent->Fork(theirs))
      return std::make_unique<Worker>(kind, parent, std::move(ours), *pid);
    const std::string cause = std::exchange(parent, nullptr)->Reap();
    if (!is_new) continue;
    throw Error(
        absl::StrFormat("Cannot run Python code with %s on %s: %s. Set spark.pyspark.python.",
                        kind.interpreter, HostName(), cause));
  }
}

void Worker::GiveBack(std::unique_ptr<Worker> worker, size_t most_idle) {
  Pool& pool = ThePool();
  const std::lock_guard lock(pool.idle_mutex);
  pool.idle.push_back(std::move(worker));
  if (pool.idle.size() > most_idle) pool.idle.pop_front();
}

std::string Worker::End() {
  const std::optional<int> status =
      pid_ == 0 ? std::nullopt : parent_->Kill(std::exchange(pid_, 0));
  return status ? DescribeExit(*status) : "is gone";
}

}  // namespace minispark::python
