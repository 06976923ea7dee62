#pragma once

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include <map>
#include <vector>

#include "driver/blob_store.h"
#include "proto/execution.pb.h"

namespace minispark {

// Knows which workers hold which pieces of the broadcasts, and tells executors where to get one.
// The driver itself sends a piece only if no worker has it or is about to. Not thread-safe.
class BroadcastTracker {
 public:
  explicit BroadcastTracker(BlobStore& blobs) : blobs_(blobs) {}

  // `asker` is the worker of the executor that asks.
  absl::StatusOr<proto::PieceSource> Locate(const proto::LocatePieceRequest& request,
                                            const proto::WorkerLocation& asker, absl::Time now);
  void Forget(int64_t blob);
  // Others need not wait for the pieces that it was fetching.
  void OnExecutorLost(int executor);
  void OnWorkerLost(uint64_t worker);

 private:
  struct Piece {
    uint64_t checksum = 0;
    std::vector<proto::WorkerLocation> holders;
    size_t next_holder = 0;
    // The executor that is getting it from the driver.
    int fetcher = -1;
    absl::Time fetch_deadline = absl::InfinitePast();
  };

  BlobStore& blobs_;
  std::map<std::pair<int64_t, uint32_t>, Piece> pieces_;
};

}  // namespace minispark
