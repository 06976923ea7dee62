// local[N]: one executor inside the driver's process.

#include <optional>

#include "common/host.h"
#include "common/scratch_dir.h"
#include "common/state_dir.h"
#include "common/status.h"
#include "driver/backend.h"
#include "executor/executor.h"
#include "executor/print_capture.h"

namespace minispark {
namespace {

class EmbeddedBackend final : public Backend, DriverLink {
 public:
  EmbeddedBackend(const AppSetup& app, ScratchDir scratch, proto::ExecutorGrant grant)
      : blobs_(app.blobs),
        scratch_(std::move(scratch)),
        grant_(std::move(grant)),
        env_(grant_, app.config, *this, /*rpc_client=*/nullptr) {}

  rpc::EventLoop& loop() override { return loop_; }

  absl::StatusOr<int> Start(BackendListener& listener) override {
    listener_ = &listener;
    MS_RETURN_IF_ERROR(MakePrivateDirs(env_.scratch_dir));
    PrintCapture::Install(PrintCapture::Process::kDriver);
    executor_.emplace(env_, loop_,
                      [this](proto::ExecutorReport& report, const SharedBytes& results) {
                        listener_->OnReport(grant_.id(), report, results);
                      });
    loop_.Post([this] { listener_->OnExecutorAdded(grant_); });
    return grant_.cores();
  }

  bool Stop() override {
    const bool stopped = !executor_ || executor_->Stop(absl::Seconds(1));
    loop_.Stop();
    scratch_.reset();
    return stopped;
  }

  void Send(int /*executor*/, proto::ExecutorCommand& command) override {
    executor_->Handle(command);
  }

  // A thread cannot be killed. Its slot stays taken until its code returns.
  void KillExecutor(int /*executor*/, const std::string& /*what_happened*/) override {}
  void AvoidWorker(uint64_t /*worker*/) override {}
  void ReleaseWorker(uint64_t /*worker*/) override {}
  void Interrupt(const std::string& /*reason*/) override {}

 private:
  absl::StatusOr<proto::BlockLocations> LocateBlocks(
      const proto::LocateBlocksRequest& request) override {
    return loop_.Call([&] { return listener_->LocateBlocks(request); });
  }

  absl::StatusOr<proto::PieceSource> LocatePiece(
      const proto::LocatePieceRequest& request) override {
    return loop_.Call([&] { return listener_->LocatePiece(request); });
  }

  absl::StatusOr<std::string> ReadBlob(uint64_t blob, uint64_t offset, uint64_t length) override {
    MS_ASSIGN_OR_RETURN(const rpc::Reply bytes, blobs_.Read(blob, offset, length));
    return std::string(bytes.data, bytes.size);
  }

  BlobStore& blobs_;
  std::optional<ScratchDir> scratch_;
  const proto::ExecutorGrant grant_;
  Environment env_;
  rpc::EventLoop loop_;
  BackendListener* listener_ = nullptr;
  std::optional<Executor> executor_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Backend>> NewEmbeddedBackend(const AppSetup& app, int slots) {
  const std::string chosen = app.config.Text(settings::kLocalDir);
  const auto work_dir = chosen.empty() ? DefaultWorkDir() : std::filesystem::absolute(chosen);
  MS_RETURN_IF_ERROR(MakePrivateDirs(work_dir));
  MS_ASSIGN_OR_RETURN(ScratchDir scratch, ScratchDir::Create(work_dir, kWorkDirPrefix));
  proto::ExecutorGrant grant;
  grant.set_app(app.id);
  grant.set_cores(slots);
  grant.set_memory(app.config.Number(settings::kExecutorMemory, HostMemory() / 2));
  grant.mutable_worker()->set_work_dir(scratch.path());
  return std::make_unique<EmbeddedBackend>(app, std::move(scratch), std::move(grant));
}

}  // namespace minispark
