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
  // Adds what a task reported.
  void Accumulate(int64_t accumulator, std::string_view update);
  void WithAccumulator(int64_t accumulator, const std::function<void(AccumulatorTotal&)>& use);
  // For the event log: the totals of those that a job's updates went to.
  std::vector<proto::Event> DescribeAccumulators(
      int job, const std::vector<proto::AccumulatorUpdate>& updates);

 private:
  BlobStore& blobs_;
  std::mutex mutex_;
  std::map<int64_t, std::shared_ptr<const SharedValue>> decoded_;
  std::vector<std::unique_ptr<AccumulatorTotal>> accumulators_;
};

}  // namespace minispark::internal
