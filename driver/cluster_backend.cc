// Executors that a master grants. The driver keeps one stream to the master and one to each of
// them.

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <absl/time/clock.h>

#include <future>
#include <map>

#include "common/log_file.h"
#include "common/logging.h"
#include "common/rpc/client.h"
#include "common/rpc/methods.h"
#include "common/sha256.h"
#include "common/status.h"
#include "driver/backend.h"
#include "driver/crash_notices.h"
#include "driver/executor_scaler.h"
#include "executor/kernel.h"
#include "proto/files.pb.h"

namespace minispark {
namespace {

constexpr absl::Duration kMasterPatience = absl::Seconds(5);
// For workers that were started together with the application.
constexpr absl::Duration kFirstWorkerPatience = absl::Seconds(1);
// The first job waits this long for all granted executors, and then starts on those it has.
constexpr absl::Duration kStragglerPatience = absl::Seconds(3);
// After an executor's stream ends, its worker is about to say why.
constexpr absl::Duration kExitReportPatience = absl::Seconds(1);
constexpr size_t kQuotedLogBytes = 2000;
constexpr absl::Duration kScalingInterval = absl::Milliseconds(100);
constexpr int kMaxFailedLaunches = 4;

absl::Status Ship(const std::string& path, BlobStore& blobs, proto::ShippedFile& shipped) {
  MS_ASSIGN_OR_RETURN(File file, File::OpenForRead(path));
  MS_ASSIGN_OR_RETURN(*shipped.mutable_sha256(), Sha256Of(file));
  MS_ASSIGN_OR_RETURN(const uint64_t size, file.Size());
  shipped.set_size(size);
  shipped.set_name(std::filesystem::path(path).filename());
  shipped.set_blob(blobs.Add(std::move(file)));
  return absl::OkStatus();
}

absl::StatusOr<proto::DriverHello> Describe(const AppSetup& app, const rpc::Address& driver) {
  proto::DriverHello hello;
  proto::AppDescription& description = *hello.mutable_app();
  description.set_id(app.id);
  description.set_name(app.name);
  description.set_driver_address(driver.ToString());
  MS_ASSIGN_OR_RETURN(std::string command_line, ReadFile("/proc/self/cmdline"));
  if (command_line.ends_with('\0')) command_line.pop_back();
  for (const auto argument : absl::StrSplit(command_line, '\0')) {
    description.add_argv(std::string(argument));
  }
  // This link leads to the running build, even if its path has been rebuilt since.
  MS_RETURN_IF_ERROR(Ship("/proc/self/exe", app.blobs, *description.mutable_binary()));
  for (const auto& path : app.files) {
    MS_RETURN_IF_ERROR(Ship(path, app.blobs, *description.add_files()));
  }
  for (const auto& [key, value] : app.config.values()) {
    proto::SettingValue& setting = *description.add_settings();
    setting.set_key(key);
    setting.set_value(value);
  }
  proto::ResourceRequest& resources = *hello.mutable_resources();
  resources.set_executors(app.config.Number(settings::kExecutorInstances));
  resources.set_cores(app.config.Number(settings::kExecutorCores));
  resources.set_memory(app.config.Number(settings::kExecutorMemory));
  return hello;
}

class ClusterBackend final : public Backend {
 public:
  ClusterBackend(const AppSetup& app, rpc::Address master, std::unique_ptr<rpc::Server> server,
                 const rpc::Credentials& credentials)
      : app_(app),
        master_address_(std::move(master)),
        client_(credentials, app.config.Duration(settings::kNetworkTimeout)),
        server_(std::move(server)) {}

  rpc::EventLoop& loop() override { return server_->loop(); }

  absl::StatusOr<int> Start(BackendListener& listener) override {
    listener_ = &listener;
    Serve();
    proto::DriverToMaster message;
    MS_ASSIGN_OR_RETURN(*message.mutable_hello(), Describe(app_, server_->address()));
    if (app_.config.Flag(settings::kDynamicAllocation)) {
      message.mutable_hello()->mutable_resources()->set_limit(scaler_.emplace(app_.config).limit());
    }
    std::future<absl::StatusOr<int>> ready = ready_.get_future();
    loop().Post([this, message] { ConnectToMaster(message); });
    return ready.get();
  }

  bool Stop() override {
    server_->Stop();
    return true;
  }

  void Send(int executor, proto::ExecutorCommand& command) override {
    const auto found = executors_.find(executor);
    if (found != executors_.end()) found->second.stream->Send(command);
  }

  void KillExecutor(int executor) override {
    Lose(executor, "was killed, because a cancelled task would not stop", /*suspicious=*/false);
  }

  void Interrupt(const std::string& reason) override { SetReady(absl::AbortedError(reason)); }

 private:
  struct RemoteExecutor {
    proto::ExecutorGrant grant;
    // Null until it has connected.
    std::shared_ptr<rpc::Stream> stream;
  };

  void Serve() {
    server_->Handle<proto::LocateBlocksRequest>(
        rpc::kLocateBlocks, [this](const auto& request) -> absl::StatusOr<rpc::Reply> {
          MS_ASSIGN_OR_RETURN(const auto blocks, listener_->LocateBlocks(request));
          return rpc::Reply::Of(blocks.SerializeAsString());
        });
    server_->Handle<proto::LocatePieceRequest>(
        rpc::kLocatePiece, [this](const auto& request) -> absl::StatusOr<rpc::Reply> {
          MS_ASSIGN_OR_RETURN(const auto source, listener_->LocatePiece(request));
          return rpc::Reply::Of(source.SerializeAsString());
        });
    server_->Handle<proto::ReadBlobRequest>(
        rpc::kReadBlob, [this](const auto& request) -> absl::StatusOr<rpc::Reply> {
          if (request.length() > rpc::kMaxReadBytes) return absl::OutOfRangeError("read too long");
          return app_.blobs.Read(request.blob(), request.offset(), request.length());
        });
    server_->HandleStream(rpc::kConnectExecutor, [this](const auto& stream) { Accept(stream); });
    server_->Serve();
  }

  void ConnectToMaster(const proto::DriverToMaster& hello) {
    const auto unreachable = [this](const std::string& why) {
      listener_->Abort(absl::StrFormat("%s the master at %s: %s.",
                                       answered_ ? "Lost" : "Cannot reach",
                                       master_address_.ToMasterUrl(), why));
    };
    auto stream = client_.OpenStream(loop(), master_address_, rpc::kConnectDriver);
    if (!stream.ok()) return unreachable(MessageOf(stream.status()));
    master_ = *std::move(stream);
    master_->Start<proto::MasterToDriver>(
        [this](proto::MasterToDriver& message, std::string_view) { OnMasterMessage(message); },
        [=](const absl::Status& why) { unreachable(rpc::DescribeFailure(why)); });
    master_->Send(hello);
    loop().After(kMasterPatience, [=, this] {
      if (!answered_) unreachable("it did not answer in time");
    });
  }

  void OnMasterMessage(const proto::MasterToDriver& message) {
    answered_ = true;
    if (message.has_allocation()) {
      OnAllocation(message.allocation());
    } else if (message.has_exited()) {
      const proto::ExecutorExit& exit = message.exited();
      absl::FPrintF(stderr, "%s", crash_notices_.For(exit.executor().id(), exit.log_tail()));
      Lose(exit.executor().id(), exit.reason(), /*suspicious=*/true,
           std::string(LastLines(exit.log_tail(), kQuotedLogBytes)));
    } else if (message.has_worker_lost()) {
      listener_->OnWorkerLost(message.worker_lost());
      std::erase_if(executors_, [&](const auto& entry) {
        const RemoteExecutor& executor = entry.second;
        if (executor.grant.worker().id() != message.worker_lost()) return false;
        if (executor.stream != nullptr) executor.stream->Cancel();
        return true;
      });
      StartIfReady();
    } else if (message.has_killed()) {
      app_.on_killed();
    }
  }

  void OnAllocation(const proto::Allocation& allocation) {
    const int number = ++allocations_;
    for (const proto::ExecutorGrant& grant : allocation.granted()) {
      executors_[grant.id()].grant = grant;
      highest_granted_ = grant.id();
      if (auto early = early_hellos_.extract(grant.id())) Admit(grant.id(), early.mapped());
      loop().After(app_.config.Duration(settings::kNetworkTimeout) + kMasterPatience,
                   [this, id = grant.id()] {
                     if (executors_.contains(id) && executors_[id].stream == nullptr) {
                       Lose(id, "did not connect to the driver in time", /*suspicious=*/false);
                     }
                   });
    }
    if (allocation.queued() && !std::exchange(told_of_queue_, true)) {
      absl::FPrintF(stderr, "minispark: waiting for cores that other applications hold.\n");
    }
    if (!allocation.unsatisfiable().empty() && (!started_ || executors_.empty())) {
      const absl::Duration patience =
          started_ ? app_.config.Duration(settings::kExecutorWait) : kFirstWorkerPatience;
      loop().After(patience, [this, number, why = allocation.unsatisfiable()] {
        if (allocations_ == number) listener_->Abort(why);
      });
    }
  }

  void Accept(const std::shared_ptr<rpc::Stream>& stream) {
    const auto id = std::make_shared<std::optional<int>>();
    stream->Start<proto::ExecutorReport>(
        [this, id, stream](proto::ExecutorReport& report, std::string_view results) {
          if (*id) return listener_->OnReport(**id, report, results);
          const proto::ExecutorHello& hello = report.hello();
          if (hello.app() != app_.id) return stream->Cancel();
          if (hello.kernels() != internal::KernelCount()) {
            return listener_->Abort(
                "The executors have other code than the driver. Do they load another build of a "
                "shared library?");
          }
          *id = hello.id();
          Admit(hello.id(), stream);
        },
        [this, id](const absl::Status& why) {
          if (!*id) return;
          const bool silent = absl::IsDeadlineExceeded(why);
          loop().After(silent ? absl::ZeroDuration() : kExitReportPatience, [=, this] {
            Lose(**id, "was lost: " + rpc::DescribeFailure(why), /*suspicious=*/!silent);
          });
        });
  }

  void Admit(int id, const std::shared_ptr<rpc::Stream>& stream) {
    const auto found = executors_.find(id);
    if (found == executors_.end() && id > highest_granted_) {
      // It was quicker than the master's word about it.
      early_hellos_[id] = stream;
      return;
    }
    if (found == executors_.end() || found->second.stream != nullptr) return stream->Cancel();
    found->second.stream = stream;
    failed_launches_ = 0;
    listener_->OnExecutorAdded(found->second.grant);
    StartIfReady();
    if (!started_) loop().After(kStragglerPatience, [this] { SetReady(GrantedSlots()); });
  }

  void Lose(int id, const std::string& what_happened, bool suspicious,
            const std::string& log_tail = "") {
    const auto entry = executors_.extract(id);
    if (entry.empty()) return;
    proto::DriverToMaster kill;
    kill.set_kill_executor(id);
    master_->Send(kill);
    const std::string reason = absl::StrFormat("Executor %d %s", id, what_happened);
    if (entry.mapped().stream != nullptr) {
      entry.mapped().stream->Cancel();
      listener_->OnExecutorLost(id, reason, suspicious);
      return;
    }
    LogWarning("%s before it was ready", reason);
    const bool others_run = std::ranges::any_of(
        executors_, [](const auto& other) { return other.second.stream != nullptr; });
    if (++failed_launches_ >= kMaxFailedLaunches * (others_run ? 10 : 1)) {
      listener_->Abort(absl::StrFormat("Executors do not start. %s.%s%s", reason,
                                       log_tail.empty() ? "" : " Its log ends:\n",
                                       absl::StripTrailingAsciiWhitespace(log_tail)));
    }
  }

  void Scale() {
    const int before = scaler_->limit();
    const ExecutorScaler::Decision decision =
        scaler_->Update(listener_->CurrentLoad(), absl::Now());
    if (decision.limit != before) {
      proto::DriverToMaster message;
      message.set_limit(decision.limit);
      master_->Send(message);
    }
    for (const int id : decision.release)
      Lose(id, "was idle, and was given back", /*suspicious=*/false);
    loop().After(kScalingInterval, [this] { Scale(); });
  }

  int GrantedSlots() const {
    int slots = 0;
    for (const auto& [id, executor] : executors_) slots += executor.grant.cores();
    return std::max(slots, 1);
  }

  void StartIfReady() {
    const auto connected = [](const auto& entry) { return entry.second.stream != nullptr; };
    if (!executors_.empty() && std::ranges::all_of(executors_, connected)) SetReady(GrantedSlots());
  }

  void SetReady(absl::StatusOr<int> slots) {
    if (std::exchange(started_, true)) return;
    if (slots.ok() && scaler_) Scale();
    ready_.set_value(std::move(slots));
  }

  const AppSetup app_;
  const rpc::Address master_address_;
  rpc::Client client_;
  const std::unique_ptr<rpc::Server> server_;
  BackendListener* listener_ = nullptr;
  std::promise<absl::StatusOr<int>> ready_;

  // Only on the loop.
  std::shared_ptr<rpc::Stream> master_;
  std::optional<ExecutorScaler> scaler_;
  std::map<int, RemoteExecutor> executors_;
  std::map<int, std::shared_ptr<rpc::Stream>> early_hellos_;
  CrashNotices crash_notices_;
  int highest_granted_ = -1;
  int allocations_ = 0;
  int failed_launches_ = 0;
  bool answered_ = false;
  bool started_ = false;
  bool told_of_queue_ = false;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Backend>> NewClusterBackend(const AppSetup& app,
                                                           const rpc::Address& master) {
  MS_ASSIGN_OR_RETURN(const rpc::Credentials credentials, rpc::Credentials::Load());
  MS_ASSIGN_OR_RETURN(const rpc::Address own,
                      rpc::OwnAddress(app.config.Text(settings::kDriverHost), master));
  MS_ASSIGN_OR_RETURN(auto server, rpc::Server::Listen(own, credentials));
  return std::make_unique<ClusterBackend>(app, master, std::move(server), credentials);
}

}  // namespace minispark
