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
#include "common/shipping.h"
#include "common/status.h"
#include "driver/backend.h"
#include "driver/crash_notices.h"
#include "driver/executor_scaler.h"
#include "driver/master_session.h"
#include "executor/kernel.h"
#include "proto/files.pb.h"

namespace minispark {
namespace {

// On top of the network timeout.
constexpr absl::Duration kLaunchPatience = absl::Seconds(30);
constexpr absl::Duration kGoodbyePatience = absl::Seconds(1);
// The first job waits this long for all granted executors, and then starts on those it has.
constexpr absl::Duration kStragglerPatience = absl::Seconds(3);
// After an executor's stream ends, its worker is about to say why.
constexpr absl::Duration kExitReportPatience = absl::Seconds(2);
constexpr absl::Duration kScalingInterval = absl::Milliseconds(100);
// In a row on one worker: after the first number it is avoided, and after the second the
// application fails if it has no other.
constexpr int kFailedLaunchesToAvoid = 3;
constexpr int kMaxFailedLaunches = 4;
constexpr size_t kQuotedLogBytes = 2000;

absl::StatusOr<proto::AppDescription> Describe(const AppSetup& app, const rpc::Address& driver) {
  proto::AppDescription description;
  description.set_id(app.id);
  description.set_name(app.name);
  description.set_driver_address(driver.ToString());
  MS_ASSIGN_OR_RETURN(std::string command_line, ReadFile("/proc/self/cmdline"));
  if (command_line.ends_with('\0')) command_line.pop_back();
  for (const auto argument : absl::StrSplit(command_line, '\0')) {
    description.add_argv(std::string(argument));
  }
  // This link leads to the running build, even if its path has been rebuilt since.
  MS_RETURN_IF_ERROR(DescribeJob(
      "/proc/self/exe", app.config, [&](File file) { return app.blobs.Add(std::move(file)); },
      description));
  return description;
}

class ClusterBackend final : public Backend, MasterSession::Listener {
 public:
  ClusterBackend(AppSetup app, const rpc::Address& master, std::unique_ptr<rpc::Server> server,
                 const rpc::Credentials& credentials)
      : app_(std::move(app)),
        client_(credentials, app_.config.Duration(settings::kNetworkTimeout)),
        server_(std::move(server)),
        master_(server_->loop(), client_, master, app_, *this) {}

  rpc::EventLoop& loop() override { return server_->loop(); }

  absl::StatusOr<int> Start(BackendListener& listener) override {
    listener_ = &listener;
    Serve();
    MS_ASSIGN_OR_RETURN(const auto description, Describe(app_, server_->address()));
    std::optional<int> limit;
    if (app_.config.Flag(settings::kDynamicAllocation))
      limit = scaler_.emplace(app_.config).limit();
    std::future<absl::StatusOr<int>> ready = ready_.get_future();
    loop().Post([=, this] { master_.Open(description, limit); });
    return ready.get();
  }

  bool Stop() override {
    const auto closed = std::make_shared<std::promise<void>>();
    const std::future<void> answer = closed->get_future();
    loop().Post([this, closed] {
      for (const auto& [id, stream] : std::exchange(streams_, {})) stream->Cancel();
      master_.Close(closed);
    });
    answer.wait_for(absl::ToChronoSeconds(kGoodbyePatience));
    server_->Stop();
    return true;
  }

  void Send(int executor, proto::ExecutorCommand& command) override {
    if (const auto found = streams_.find(executor); found != streams_.end())
      found->second->Send(command);
  }

  void KillExecutor(int executor, const std::string& what_happened) override {
    Lose(executor, what_happened, /*suspicious=*/false);
  }

  void AvoidWorker(uint64_t worker) override {
    master_.Avoid(worker);
    for (const int id : ExecutorsOn(worker)) {
      if (!streams_.contains(id)) master_.Kill(id);
    }
  }

  void ReleaseWorker(uint64_t worker) override {
    for (const int id : ExecutorsOn(worker)) {
      if (streams_.contains(id)) KillExecutor(id, "left, because its worker has drained");
    }
    master_.Release(worker);
  }

  void Interrupt(const std::string& reason) override { SetReady(absl::AbortedError(reason)); }

 private:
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

  void OnGranted(const proto::ExecutorGrant& grant) override {
    loop().After(app_.config.Duration(settings::kNetworkTimeout) + kLaunchPatience,
                 [this, id = grant.id()] {
                   if (!streams_.contains(id))
                     KillExecutor(id, "did not connect to the driver in time");
                 });
  }

  void OnExited(const proto::ExecutorExit& exit) override {
    if (const int id = exit.executor().id(); !exit.has_exit()) {
      return streams_.contains(id)
                 ? Lose(id, "ended while the master was out of touch", /*suspicious=*/true)
                 : master_.Kill(id);
    }
    const std::string& tail = exit.exit().log_tail();
    absl::FPrintF(stderr, "%s", crash_notices_.For(exit.executor().id(), tail));
    Lose(exit.executor().id(), exit.exit().reason(), /*suspicious=*/true,
         std::string(LastLines(tail, kQuotedLogBytes)));
  }

  void OnWorkerDraining(uint64_t worker) override { listener_->OnWorkerDraining(worker); }

  void OnWorkerLost(uint64_t worker) override {
    listener_->OnWorkerLost(worker);
    for (const int id : ExecutorsOn(worker)) {
      if (const auto entry = streams_.extract(id)) entry.mapped()->Cancel();
    }
  }

  void OnHopeless(const std::string& reason) override { listener_->Abort(reason); }

  std::vector<int> ExecutorsOn(uint64_t worker) const {
    std::vector<int> ids;
    for (const auto& [id, grant] : master_.grants()) {
      if (grant.worker().id() == worker) ids.push_back(id);
    }
    return ids;
  }

  void Accept(const std::shared_ptr<rpc::Stream>& stream) {
    const auto id = std::make_shared<std::optional<int>>();
    stream->Start<proto::ExecutorReport>(
        [this, id, stream](proto::ExecutorReport& report, std::string_view results) {
          if (*id) return listener_->OnReport(**id, report, {results, nullptr});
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
    const auto grant = master_.grants().find(id);
    if (grant == master_.grants().end() || !streams_.emplace(id, stream).second)
      return stream->Cancel();
    failed_launches_.erase(grant->second.worker().id());
    listener_->OnExecutorAdded(grant->second);
    StartIfReady();
    if (!started_) loop().After(kStragglerPatience, [this] { SetReady(GrantedSlots()); });
  }

  void Lose(int id, const std::string& what_happened, bool suspicious,
            const std::string& log_tail = "") {
    if (!master_.grants().contains(id)) return;
    const uint64_t worker = master_.grants().at(id).worker().id();
    master_.Kill(id);
    const std::string reason = absl::StrFormat("Executor %d %s", id, what_happened);
    if (const auto entry = streams_.extract(id)) {
      entry.mapped()->Cancel();
      listener_->OnExecutorLost(id, reason, suspicious);
    } else {
      OnFailedLaunch(worker, reason, log_tail);
    }
  }

  void OnFailedLaunch(uint64_t worker, const std::string& reason, const std::string& log_tail) {
    LogWarning("%s before it was ready", reason);
    const int failures = ++failed_launches_[worker];
    if (failures >= kFailedLaunchesToAvoid) master_.Avoid(worker);
    StartIfReady();
    const auto is_hopeful = [this](const auto& entry) {
      return streams_.contains(entry.first) || !master_.IsAvoided(entry.second.worker().id());
    };
    if (failures < kMaxFailedLaunches || std::ranges::any_of(master_.grants(), is_hopeful)) return;
    listener_->Abort(absl::StrFormat("Executors do not start. %s.%s%s", reason,
                                     log_tail.empty() ? "" : " Its log ends:\n",
                                     absl::StripTrailingAsciiWhitespace(log_tail)));
  }

  void Scale() {
    const int before = scaler_->limit();
    const ExecutorScaler::Decision decision =
        scaler_->Update(listener_->CurrentLoad(), absl::Now());
    if (decision.limit != before) master_.SetLimit(decision.limit);
    for (const int id : decision.release) KillExecutor(id, "was idle, and was given back");
    loop().After(kScalingInterval, [this] { Scale(); });
  }

  int GrantedSlots() const {
    int slots = 0;
    for (const auto& [id, grant] : master_.grants()) slots += grant.cores();
    return std::max(slots, 1);
  }

  void StartIfReady() {
    if (!streams_.empty() && streams_.size() == master_.grants().size()) SetReady(GrantedSlots());
  }

  void SetReady(absl::StatusOr<int> slots) {
    if (std::exchange(started_, true)) return;
    if (slots.ok() && scaler_) Scale();
    ready_.set_value(std::move(slots));
  }

  const AppSetup app_;

  rpc::Client client_;
  const std::unique_ptr<rpc::Server> server_;
  BackendListener* listener_ = nullptr;
  std::promise<absl::StatusOr<int>> ready_;

  // Only on the loop.
  MasterSession master_;
  std::optional<ExecutorScaler> scaler_;
  // Of the executors that have connected.
  std::map<int, std::shared_ptr<rpc::Stream>> streams_;
  std::map<uint64_t, int> failed_launches_;
  CrashNotices crash_notices_;
  bool started_ = false;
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
