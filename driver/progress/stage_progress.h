#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <unordered_set>

#include "proto/events.pb.h"

namespace minispark {

// How far the running stages are, by an application's events. Touches no clock or terminal.
class StageProgress {
 public:
  void Apply(const proto::Event& event);

  // One line on the oldest stage that has run for half a second. Empty if there is none.
  std::string Describe(int64_t unix_micros) const;

 private:
  // One run of a stage.
  struct Run {
    int64_t start_time = 0;
    int64_t finished = 0;
    int64_t failed = 0;
    int64_t bytes = 0;
  };
  struct Stage {
    int job = 0;
    std::string name;
    int64_t partitions = 0;
    // It outlasts a run, since the next one makes only what was lost.
    std::unordered_set<int> done;
    std::optional<Run> run;
  };
  struct Task {
    int stage = 0;
    int partition = 0;
  };

  void OnTaskEnded(const proto::Event::TaskEnded& ended);

  std::map<int, Stage> stages_;
  std::unordered_map<int64_t, Task> tasks_;
};

}  // namespace minispark
