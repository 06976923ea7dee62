#include "cluster_manager/worker.h"

#include <unistd.h>

#include "cluster_manager/file_service.h"
#include "common/logging.h"
#include "common/rpc/methods.h"
#include "common/state_dir.h"
#include "common/status.h"

namespace minispark {
namespace {

constexpr absl::Duration kMasterPatience = absl::Seconds(5);
constexpr absl::Duration kReconnectDelay = absl::Seconds(1);

}  // namespace

absl::StatusOr<std::unique_ptr<Worker>> Worker::Start(const WorkerOptions& options) {
  MS_ASSIGN_OR_RETURN(rpc::Credentials credentials, rpc::Credentials::Load());
  MS_ASSIGN_OR_RETURN(rpc::Address address, rpc::OwnAddress(options.host, options.master));
  address.port = options.port;
  MS_ASSIGN_OR_RETURN(auto server, rpc::Server::Listen(address, credentials));
  MS_RETURN_IF_ERROR(MakePrivateDirs(options.work_dir));
  MS_ASSIGN_OR_RETURN(ScratchDir scratch, ScratchDir::Create(options.work_dir, kWorkDirPrefix));
  std::unique_ptr<Worker> worker(
      new Worker(options, std::move(credentials), std::move(scratch), std::move(server)));

  std::future<absl::Status> welcome = worker->first_welcome_.emplace().get_future();
  worker->loop_.Post([self = worker.get()] { self->Connect(); });
  const absl::Status status =
      welcome.wait_for(absl::ToChronoSeconds(kMasterPatience)) == std::future_status::ready
          ? welcome.get()
          : absl::DeadlineExceededError("it did not answer in time");
  if (status.ok()) return worker;
  return WithContext("Cannot reach the master at " + options.master.ToMasterUrl(), status);
}

Worker::Worker(WorkerOptions options, rpc::Credentials credentials, ScratchDir scratch,
               std::unique_ptr<rpc::Server> file_server)
    : options_(std::move(options)),
      credentials_(std::move(credentials)),
      scratch_(std::move(scratch)),
      file_server_(std::move(file_server)),
      client_(credentials_, options_.timeout) {
  ServeFiles(*file_server_, scratch_.path());
  file_server_->Serve();
}

Worker::~Worker() {
  loop_.Stop();
  while (!apps_.empty()) EndApp(apps_.begin()->first);
  background_.clear();
  file_server_->Stop();
}

void Worker::Connect() {
  auto stream = client_.OpenStream(loop_, options_.master, rpc::kConnectWorker);
  if (!stream.ok()) return OnDisconnect(MessageOf(stream.status()));
  master_ = *std::move(stream);
  master_->Start<proto::MasterToWorker>(
      [this](proto::MasterToWorker& message, std::string_view) { OnMessage(message); },
      [this](const absl::Status& why) { OnDisconnect(rpc::DescribeFailure(why)); });
  proto::WorkerToMaster message;
  proto::WorkerHello& hello = *message.mutable_hello();
  // A new id each time: what drivers knew to be on this worker is gone.
  hello.mutable_location()->set_id(RandomId());
  hello.mutable_location()->set_address(address().ToString());
  hello.mutable_location()->set_work_dir(scratch_.path());
  hello.set_pid(getpid());
  hello.set_cores(options_.cores);
  hello.set_memory(options_.memory);
  master_->Send(message);
}

void Worker::OnDisconnect(const std::string& why) {
  if (first_welcome_) {
    return std::exchange(first_welcome_, std::nullopt)->set_value(absl::UnavailableError(why));
  }
  if (std::exchange(registered_, false)) LogWarning("Lost the master: %s. Waiting for it", why);
  while (!apps_.empty()) EndApp(apps_.begin()->first);
  loop_.After(kReconnectDelay, [this] { Connect(); });
}

void Worker::OnMessage(const proto::MasterToWorker& message) {
  if (message.has_welcome()) {
    registered_ = true;
    LogInfo("Worker %s joined %s", address().ToString(), options_.master.ToMasterUrl());
    if (first_welcome_) std::exchange(first_welcome_, std::nullopt)->set_value(absl::OkStatus());
  } else if (message.has_launch()) {
    Launch(message.launch());
  } else if (message.has_app_ended()) {
    EndApp(message.app_ended().id());
  } else if (const auto app = apps_.find(message.kill().app()); app != apps_.end()) {
    const auto executor = app->second.executors.find(message.kill().id());
    if (executor != app->second.executors.end()) executor->second->Kill();
  }
}

void Worker::Launch(const proto::LaunchExecutor& launch) {
  App& app = apps_[launch.app().id()];
  if (app.files == nullptr) app.files = std::make_shared<AppFiles>(scratch_.path(), launch.app());
  const auto process = std::make_shared<ExecutorProcess>(launch);
  if (!app.executors.emplace(launch.grant().id(), process).second) return;
  RunInBackground([this, process, files = app.files] {
    proto::WorkerToMaster message;
    *message.mutable_exited() = process->Run(*files, credentials_, [&](const auto& started) {
      *message.mutable_started() = started;
      loop_.Post([this, message] { master_->Send(message); });
    });
    loop_.Post([this, message] {
      const proto::ExecutorRef& ref = message.exited().executor();
      if (!apps_.contains(ref.app())) return;
      apps_[ref.app()].executors.erase(ref.id());
      LogInfo("Executor %d of %s %s", ref.id(), FormatAppId(ref.app()), message.exited().reason());
      master_->Send(message);
    });
  });
}

void Worker::EndApp(AppId id) {
  auto entry = apps_.extract(id);
  if (entry.empty()) return;
  for (const auto& [executor, process] : entry.mapped().executors) process->Kill();
  // The files go with the last of the threads that hold them.
  RunInBackground([this, files = std::move(entry.mapped().files)] {
    ScratchDir::Sweep(options_.work_dir, kWorkDirPrefix);
  });
}

void Worker::RunInBackground(std::function<void()> work) {
  background_.remove_if([](const std::future<void>& each) {
    return each.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
  });
  background_.push_back(std::async(
      std::launch::async, [work = std::move(work)]() mutable { std::exchange(work, nullptr)(); }));
}

}  // namespace minispark
