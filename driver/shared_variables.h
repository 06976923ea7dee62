#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>

#include "driver/api/accumulator.h"
#include "driver/blob_store.h"
#include "executor/blocks/broadcast_store.h"
#include "proto/events.pb.h"

namespace minispark::internal {

// The driver's side of broadcasts and accumulators. Thread-safe.
class SharedVariables {
 public:
  explicit SharedVariables(BlobStore& blobs) : blobs_(blobs) {}

  BroadcastRef AddBroadcast(ByteWriter bytes);
  void DestroyBroadcast(int64_t id);
  // Decodes the driver's own copy on first use.
  const SharedValue& BroadcastValue(BroadcastRef ref, SharedValueDecoder decode);

  int64_t AddAccumulator(std::unique_ptr<AccumulatorTotal> total);
  // One of a library's own, which the event log does not show.
  int64_t AddHiddenAccumulator(std::unique_ptr<AccumulatorTotal> total);
  // Of a hidden one: the jobs that have added to it.
  std::vector<int> JobsOf(int64_t accumulator);
  // What tasks add to it afterwards is dropped.
  void RemoveAccumulator(int64_t accumulator);
  size_t accumulator_count();
  // Adds what a task reported.
  void Accumulate(int64_t accumulator, std::string_view update);
  void WithAccumulator(int64_t accumulator, const std::function<void(AccumulatorTotal&)>& use);
  // For the event log: the totals of those that a job's updates went to.
  std::vector<proto::Event> DescribeAccumulators(
      int job, const std::vector<proto::AccumulatorUpdate>& updates);

 private:
  struct Registered {
    std::unique_ptr<AccumulatorTotal> total;
    bool is_hidden = false;
    std::vector<int> jobs;
  };

  int64_t Register(Registered accumulator);
  // Null if it was removed. Requires the lock.
  Registered* Find(int64_t accumulator);

  BlobStore& blobs_;
  std::mutex mutex_;
  std::map<int64_t, std::shared_ptr<const SharedValue>> decoded_;
  std::map<int64_t, Registered> accumulators_;
  int64_t next_accumulator_ = 0;
};

}  // namespace minispark::internal
