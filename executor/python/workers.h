// The Python processes of an executor. Each is forked from a warm parent, and serves task after
// task.
#pragma once

#include <memory>
#include <string>

#include "executor/python/channel.h"

namespace minispark::python {

// Workers that agree in this can stand in for each other.
struct WorkerKind {
  bool operator==(const WorkerKind&) const = default;

  std::string interpreter;
  std::string python_path;
  // The module that runs the functions.
  std::string module;
  // Keeps apart the sessions that bring modules of their own.
  std::string owner;
};

class Parent;

// Destroying it kills the process and all that it started.
class Worker {
 public:
  // An idle one, or a new one. Thread-safe. Errors are thrown.
  static std::unique_ptr<Worker> Take(const WorkerKind& kind);
  static void GiveBack(std::unique_ptr<Worker> worker, size_t most_idle);

  Worker(WorkerKind kind, std::shared_ptr<Parent> parent, Channel channel, int pid)
      : kind_(std::move(kind)),
        parent_(std::move(parent)),
        channel_(std::move(channel)),
        pid_(pid) {}
  ~Worker() { End(); }

  const Channel& channel() const { return channel_; }
  // As "was killed by SIGSEGV", if it had ended by itself.
  std::string End();

 private:
  const WorkerKind kind_;
  const std::shared_ptr<Parent> parent_;
  const Channel channel_;
  int pid_;
};

}  // namespace minispark::python
