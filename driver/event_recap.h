#pragma once

#include <map>
#include <string>
#include <vector>

#include "proto/event_recap.pb.h"

namespace minispark {

// Keeps of an application's events what still holds, for the start of its log's next file.
class RecapKeeper {
 public:
  // Needs to see every event but those of tasks.
  void Note(const proto::Event& event);
  void NoteBlock(int executor, const proto::CacheUpdate& update);

  // Without its times.
  proto::EventRecap Recap() const;

 private:
  // A serialized event, after its place in their order.
  using Kept = std::pair<int64_t, std::string>;

  struct Job {
    std::vector<Kept> events;
    bool ended = false;
  };

  struct Cache {
    proto::Operation rdd;
    // By executor and partition.
    std::map<std::pair<int, int>, proto::CacheUpdate> blocks;
  };

  Kept Keep(const proto::Event& event) { return {++kept_, event.SerializeAsString()}; }
  void NoteOfJob(int id, const proto::Event& event);

  int64_t kept_ = 0;
  proto::EventRecap counts_;
  Kept app_;
  std::map<int, Kept> executors_;
  std::map<int, Job> jobs_;
  // The job that started each running stage.
  std::map<int, int> stage_jobs_;
  std::map<int, Cache> caches_;
};

}  // namespace minispark
