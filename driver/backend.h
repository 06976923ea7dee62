// Where executors come from: this process, or a cluster.
#pragma once

#include <absl/status/statusor.h>

#include <memory>
#include <string>

#include "common/config.h"
#include "common/ids.h"
#include "common/rpc/address.h"
#include "common/rpc/event_loop.h"
#include "common/serialization/shared_bytes.h"
#include "driver/blob_store.h"
#include "driver/scheduler/messages.h"
#include "proto/execution.pb.h"

namespace minispark {

// Called on the backend's loop.
class BackendListener {
 public:
  virtual void OnExecutorAdded(const proto::ExecutorGrant& grant) = 0;
  // `suspicious` if one of its tasks may be the cause.
  virtual void OnExecutorLost(int executor, const std::string& reason, bool suspicious) = 0;
  virtual void OnWorkerLost(uint64_t worker) = 0;
  virtual void OnWorkerDraining(uint64_t worker) = 0;
  // Results without an owner last only for the call.
  virtual void OnReport(int executor, proto::ExecutorReport& report, SharedBytes results) = 0;
  // The application cannot go on.
  virtual void Abort(const std::string& reason) = 0;
  virtual absl::StatusOr<proto::BlockLocations> LocateBlocks(
      const proto::LocateBlocksRequest& request) = 0;
  virtual absl::StatusOr<proto::PieceSource> LocatePiece(
      const proto::LocatePieceRequest& request) = 0;
  virtual scheduling::Load CurrentLoad() const = 0;

 protected:
  ~BackendListener() = default;
};

struct AppSetup {
  AppId id = 0;
  std::string name;
  const Config& config;
  BlobStore& blobs;

  // Called on the loop when the master says to end the application.
  std::function<void()> on_killed;
};

class Backend {
 public:
  virtual ~Backend() = default;

  virtual rpc::EventLoop& loop() = 0;

  // Blocks until the first executors are ready, and gives their slots.
  virtual absl::StatusOr<int> Start(BackendListener& listener) = 0;
  // Ends the executors and the loop. False if user code would not stop: nothing that it uses may
  // then be destroyed.
  [[nodiscard]] virtual bool Stop() = 0;

  // The rest is for the loop.

  virtual void Send(int executor, proto::ExecutorCommand& command) = 0;
  // Its loss is reported as usual. `what_happened` follows "Executor N".
  virtual void KillExecutor(int executor, const std::string& what_happened) = 0;
  // Asks for no more executors there, for a while.
  virtual void AvoidWorker(uint64_t worker) = 0;
  // Lets a draining worker go. Its loss is reported as usual.
  virtual void ReleaseWorker(uint64_t worker) = 0;
  // Makes a `Start` that still waits fail.
  virtual void Interrupt(const std::string& reason) = 0;
};

absl::StatusOr<std::unique_ptr<Backend>> NewEmbeddedBackend(const AppSetup& app, int slots);
absl::StatusOr<std::unique_ptr<Backend>> NewClusterBackend(const AppSetup& app,
                                                           const rpc::Address& master);

}  // namespace minispark
