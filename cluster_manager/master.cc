#include "cluster_manager/master.h"

#include <absl/time/clock.h>
#include <unistd.h>

#include "common/logging.h"
#include "common/rpc/methods.h"
#include "common/status.h"
#include "common/units.h"

namespace minispark {
namespace {

// A driver that has not ended this long after it was told to is cut off.
constexpr absl::Duration kKillPatience = absl::Seconds(3);

absl::StatusOr<rpc::Reply> EmptyReply(const absl::Status& status) {
  MS_RETURN_IF_ERROR(status);
  return rpc::Reply::Of("");
}

}  // namespace

Master::Master(std::unique_ptr<rpc::Server> server, const std::filesystem::path& submissions_dir)
    : server_(std::move(server)),
      apps_(server_->loop(), workers_),
      submissions_(server_->loop(), workers_, submissions_dir) {
  server_->loop().Post([this] { submissions_.Load(); });
  server_->HandleStream(rpc::kConnectWorker, [this](const auto& stream) { AcceptWorker(stream); });
  server_->HandleStream(rpc::kConnectDriver, [this](const auto& stream) { AcceptDriver(stream); });
  HandleCommands();
  server_->Serve();
}

Master::~Master() { server_->Stop(); }

void Master::HandleCommands() {
  server_->Handle<proto::Empty>(rpc::kGetStatus, [this](const auto&) {
    proto::ClusterStatus status = apps_.Status();
    status.set_master_pid(getpid());
    return rpc::Reply::Of(status.SerializeAsString());
  });
  server_->Handle<proto::AppRef>(rpc::kKillApp,
                                 [this](const auto& app) { return EmptyReply(Kill(app.id())); });
  server_->Handle<proto::FilePiece>(
      rpc::kPutFile, [this](const auto& piece) { return EmptyReply(submissions_.Put(piece)); });
  server_->Handle<proto::Submission>(rpc::kSubmit, [this](const auto& submission) {
    return EmptyReply(submissions_.Add(submission));
  });
  server_->Handle<proto::AppRef>(
      rpc::kGetSubmission, [this](const auto& app) -> absl::StatusOr<rpc::Reply> {
        MS_ASSIGN_OR_RETURN(const proto::Submission submission, submissions_.Get(app.id()));
        return rpc::Reply::Of(submission.SerializeAsString());
      });
  server_->Handle<proto::ReadBlobRequest>(
      rpc::kReadBlob, [this](const auto& request) { return submissions_.Read(request); });
}

void Master::EndApplications() {
  rpc::EventLoop& loop = server_->loop();
  loop.Call([this] {
    submissions_.ForgetAll();
    apps_.EndAll("the cluster was stopped");
  });
  const absl::Time deadline = absl::Now() + absl::Seconds(1);
  while (absl::Now() < deadline && loop.Call([this] { return apps_.has_drivers(); })) {
    absl::SleepFor(absl::Milliseconds(1));
  }
}

void Master::AcceptWorker(const StreamPtr& stream) {
  const auto id = std::make_shared<std::optional<uint64_t>>();
  stream->Start<proto::WorkerToMaster>(
      [this, id, stream](proto::WorkerToMaster& message, std::string_view) {
        if (*id) return OnWorkerMessage(**id, message);
        const proto::WorkerHello& hello = message.hello();
        if (hello.cores() < 1 || hello.memory() < 1) return stream->Cancel();
        *id = hello.location().id();
        Register(stream, hello);
      },
      [this, id](const absl::Status& why) {
        if (*id) RemoveWorker(**id, MessageOf(why));
      });
}

void Master::Register(const StreamPtr& stream, proto::WorkerHello hello) {
  const proto::WorkerHello whole = hello;
  hello.clear_apps();
  hello.clear_executors();
  hello.clear_drivers();
  WorkerRoster::Worker& worker = workers_.all[hello.location().id()];
  if (worker.stream != nullptr) worker.stream->Cancel();
  worker = {stream, hello};
  LogInfo("Worker %s joined with %s and %s", hello.location().address(),
          Plural(hello.cores(), "core"), FormatBytes(hello.memory()));
  proto::MasterToWorker welcome;
  welcome.mutable_welcome();
  stream->Send(welcome);
  apps_.OnWorkerHello(whole);
  submissions_.OnWorkerHello(whole);
}

void Master::OnWorkerMessage(uint64_t id, const proto::WorkerToMaster& message) {
  if (message.has_started()) {
    apps_.OnExecutorStarted(message.started());
  } else if (message.has_exited()) {
    apps_.OnExecutorExit(message.exited());
  } else if (message.has_driver_exited()) {
    submissions_.OnDriverExit(id, message.driver_exited());
  } else if (message.has_draining()) {
    proto::WorkerHello& hello = workers_.all.at(id).hello;
    hello.set_draining(true);
    LogInfo("Worker %s is draining", hello.location().address());
    apps_.OnWorkerDraining(id);
  }
}

void Master::RemoveWorker(uint64_t id, const std::string& why) {
  const proto::WorkerHello hello = workers_.all.extract(id).mapped().hello;
  LogWarning("Worker %s %s: %s", hello.location().address(), hello.draining() ? "left" : "is lost",
             why);
  apps_.OnWorkerLost(id);
  submissions_.AwaitWorker(id);
}

void Master::AcceptDriver(const StreamPtr& stream) {
  const auto id = std::make_shared<std::optional<AppId>>();
  stream->Start<proto::DriverToMaster>(
      [this, id, stream](proto::DriverToMaster& message, std::string_view) {
        if (*id) return apps_.OnDriverMessage(**id, message);
        if (!message.has_hello()) return stream->Cancel();
        *id = message.hello().app().id();
        apps_.OnDriverHello(stream, message.hello());
      },
      [this, stream](const absl::Status& why) {
        apps_.OnDriverGone(stream, /*silent=*/absl::IsDeadlineExceeded(why));
      });
}

absl::Status Master::Kill(AppId id) {
  const std::optional<AppId> attempt = submissions_.MarkKilled(id);
  const AppId app = attempt.value_or(id);
  const bool told = apps_.TellKilled(app);
  if (!attempt && !apps_.IsRunning(app) && !killed_lately_.contains(id)) {
    return absl::NotFoundError(FormatAppId(id) + " is not running there");
  }
  killed_lately_.insert(id);
  server_->loop().After(kKillPatience, [this, id] { killed_lately_.erase(id); });
  server_->loop().After(told ? kKillPatience : absl::ZeroDuration(), [this, app] {
    apps_.End(app, "the application was killed");
    submissions_.CutOff(app);
  });
  return absl::OkStatus();
}

}  // namespace minispark
