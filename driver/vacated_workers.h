#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <string>

namespace minispark {

namespace proto {
class ExecutorGrant;
class RemoveFilesRequest;
}  // namespace proto

// Executors remove the files that the driver releases. This does it for the workers whose executors
// have all gone, as under dynamic allocation. It never blocks. What a failed call leaves
// goes with the application. Not thread-safe.
class VacatedWorkers {
 public:
  VacatedWorkers();
  ~VacatedWorkers();

  void OnExecutorAdded(const proto::ExecutorGrant& grant);
  void OnExecutorLost(int executor);
  void OnWorkerLost(uint64_t worker) { workers_.erase(worker); }

  void RemoveShuffle(int stage);
  void RemoveBroadcast(int64_t blob);

 private:
  struct Worker {
    std::string address;
    std::set<int> executors;
  };
  class Caller;

  void Send(proto::RemoveFilesRequest& request);

  uint64_t app_ = 0;
  std::map<uint64_t, Worker> workers_;
  // Null until it is needed.
  std::unique_ptr<Caller> caller_;
};

}  // namespace minispark
