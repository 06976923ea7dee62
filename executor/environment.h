#pragma once

#include <absl/status/statusor.h>

#include <filesystem>
#include <functional>
#include <string>

#include "common/config.h"
#include "common/file.h"
#include "common/ids.h"
#include "executor/blocks/block_cache.h"
#include "executor/blocks/broadcast_store.h"
#include "executor/memory/budget.h"

namespace minispark {

namespace proto {
class BlockLocations;
class ExecutorGrant;
class LocateBlocksRequest;
class LocatePieceRequest;
class PieceSource;
}  // namespace proto
namespace rpc {
class Client;
}

// What tasks ask of the driver: over gRPC, or directly when embedded. Calls block. Thread-safe.
class DriverLink {
 public:
  virtual ~DriverLink() = default;
  // NotFound if some of the stage's output is lost.
  virtual absl::StatusOr<proto::BlockLocations> LocateBlocks(
      const proto::LocateBlocksRequest& request) = 0;
  virtual absl::StatusOr<proto::PieceSource> LocatePiece(
      const proto::LocatePieceRequest& request) = 0;
  virtual absl::StatusOr<std::string> ReadBlob(uint64_t blob, uint64_t offset, uint64_t length) = 0;
};

// What the tasks of one executor share. Thread-safe.
class Environment {
 public:
  // `rpc_client` is null when embedded, where every file is local.
  Environment(const proto::ExecutorGrant& grant, Config app_config, DriverLink& driver_link,
              rpc::Client* rpc_client);

  // A file without a name, which vanishes when closed. Throws.
  File CreateSpillFile() const;

  const AppId app;
  const int executor;
  const int slots;
  const Config config;
  // The IP address of this executor's worker.
  const std::string host;
  const std::filesystem::path scratch_dir;
  const bool compress_shuffle;
  const bool read_local_shuffle;
  const int64_t max_result_bytes;
  DriverLink& driver;
  rpc::Client* const client;
  MemoryBudget budget;
  BlockCache cache{budget};
  BroadcastStore broadcasts;
};

std::string ResultTooLargeMessage(int64_t limit);

// The part of "IP:PORT" before the port.
std::string HostOf(const std::string& address);

}  // namespace minispark
