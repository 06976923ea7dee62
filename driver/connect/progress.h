#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <vector>

namespace minispark::connect {

// How far the stages of job groups are, by the application's own event log. Thread-safe.
class GroupProgress {
 public:
  struct Stage {
    int64_t tasks = 0;
    int64_t finished = 0;
    int64_t running = 0;
    int64_t input_bytes = 0;
    bool done = false;
  };
  using Stages = std::map<int, Stage>;

  explicit GroupProgress(std::string event_log) : event_log_(std::move(event_log)) {}

  // Before the group's first job, and after its last.
  void Watch(const std::string& group);
  void Forget(const std::string& group);
  Stages StagesOf(const std::string& group);

 private:
  struct Group {
    int job = -1;
    Stages stages;
    // The stages of the tasks that are running.
    std::map<int64_t, int> tasks;
  };

  const std::string event_log_;
  std::mutex mutex_;
  uint64_t offset_ = 0;
  std::map<std::string, Group> groups_;
};

}  // namespace minispark::connect
