#include "cluster_manager/worker.h"

#include <unistd.h>

#include "cluster_manager/file_service.h"
#include "common/logging.h"
#include "common/rpc/methods.h"
#include "common/state_dir.h"
#include "common/status.h"

namespace minispark {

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
  const absl::Status status = welcome.get();
  if (status.ok()) return worker;
  return WithContext("Cannot reach the master at " + options.master.ToMasterUrl(), status);
}

Worker::Worker(WorkerOptions options, rpc::Credentials credentials, ScratchDir scratch,
               std::unique_ptr<rpc::Server> file_server)
    : options_(std::move(options)),
      credentials_(std::move(credentials)),
      scratch_(std::move(scratch)),
      file_server_(std::move(file_server)),
      client_(credentials_, options_.timeout),
      master_(loop_, client_, options_.master, rpc::kConnectWorker) {
  ServeFiles(*file_server_, scratch_.path());
  file_server_->Handle<proto::AppRef>(rpc::kGetDriver, [this](const auto& app) {
    return loop_.Call([&]() -> absl::StatusOr<rpc::Reply> {
      if (!drivers_.contains(app.id())) return absl::NotFoundError("it has no such driver");
      return rpc::Reply::Of(drivers_[app.id()].state.SerializeAsString());
    });
  });
  file_server_->Serve();
}

Worker::~Worker() {
  file_server_->Stop();
  loop_.Stop();
  while (!drivers_.empty()) EndDriver(drivers_.begin()->first);
  while (!apps_.empty()) EndApp(apps_.begin()->first);
  background_.clear();
}

void Worker::Drain(std::function<void()> on_drained) {
  loop_.Post([this, on_drained = std::move(on_drained)] {
    on_drained_ = on_drained;
    proto::WorkerToMaster message;
    message.mutable_draining();
    master_.Send(message);
    CheckDrained();
  });
}

void Worker::CheckDrained() {
  if (!on_drained_) return;
  // Without a master nothing can be moved away, so only what runs is waited for.
  const auto is_idle = [this](const auto& app) {
    return !master_.up() && app.second.executors.empty();
  };
  const auto has_ended = [this](const auto& driver) {
    return !master_.up() && driver.second.state.has_exit();
  };
  if (std::ranges::all_of(apps_, is_idle) && std::ranges::all_of(drivers_, has_ended))
    on_drained_();
}

void Worker::Connect() {
  const auto on_unreachable = [this](const std::string& why) {
    std::exchange(first_welcome_, std::nullopt)->set_value(absl::UnavailableError(why));
  };
  const auto on_lost = [this](const std::string& why) {
    LogWarning("Lost the master: %s. Waiting for it", why);
    CheckDrained();
  };
  master_.Open<proto::MasterToWorker>({[this] { SayHello(); }, on_unreachable, on_lost},
                                      [this](const auto& message) { OnMessage(message); });
}

void Worker::SayHello() {
  proto::WorkerToMaster message;
  proto::WorkerHello& hello = *message.mutable_hello();
  hello.mutable_location()->set_id(id_);
  hello.mutable_location()->set_address(address().ToString());
  hello.mutable_location()->set_work_dir(scratch_.path());
  hello.set_pid(getpid());
  hello.set_cores(options_.cores);
  hello.set_memory(options_.memory);
  hello.set_draining(on_drained_ != nullptr);
  for (const auto& [app_id, app] : apps_) {
    hello.add_apps(app_id);
    for (const auto& [id, executor] : app.executors) *hello.add_executors() = executor.state;
  }
  for (const auto& [id, driver] : drivers_) *hello.add_drivers() = driver.state;
  master_.Send(message);
}

void Worker::OnMessage(const proto::MasterToWorker& message) {
  if (message.has_welcome()) {
    LogInfo("Worker %s joined %s", address().ToString(), master_.url());
    if (first_welcome_) std::exchange(first_welcome_, std::nullopt)->set_value(absl::OkStatus());
  } else if (message.has_launch()) {
    Launch(message.launch());
  } else if (message.has_launch_driver()) {
    LaunchDriver(message.launch_driver());
  } else if (message.has_end_app()) {
    EndApp(message.end_app());
  } else if (message.has_end_driver()) {
    EndDriver(message.end_driver());
  } else if (const Executor* executor = FindExecutor(message.kill().app(), message.kill().id())) {
    executor->process->Kill();
  }
  CheckDrained();
}

void Worker::Launch(const proto::LaunchExecutor& launch) {
  const AppId app_id = launch.app().id();
  const int id = launch.grant().id();
  App& app = apps_[app_id];
  if (app.files == nullptr) {
    app.files = std::make_shared<AppFiles>(scratch_.path(), AppScratchDir(scratch_.path(), app_id),
                                           launch.app(), credentials_);
  }
  Executor& executor = app.executors[id];
  if (executor.process != nullptr) return;
  *executor.state.mutable_grant() = launch.grant();
  executor.process = std::make_shared<JobProcess>();

  const auto report_start = [=, this](pid_t pid) {
    Executor* started = FindExecutor(app_id, id);
    if (started == nullptr) return;
    started->state.set_pid(pid);
    proto::WorkerToMaster message;
    *message.mutable_started() = started->state;
    master_.Send(message);
  };
  const auto report_exit = [=, this](const proto::ProcessExit& exit) {
    if (!apps_.contains(app_id)) return;
    apps_[app_id].executors.erase(id);
    LogInfo("Executor %d of %s %s", id, FormatAppId(app_id), exit.reason());
    proto::WorkerToMaster message;
    message.mutable_exited()->mutable_executor()->set_app(app_id);
    message.mutable_exited()->mutable_executor()->set_id(id);
    *message.mutable_exited()->mutable_exit() = exit;
    master_.Send(message);
    CheckDrained();
  };
  RunInBackground([=, this, process = executor.process, files = app.files] {
    const proto::ProcessExit exit = process->RunExecutor(
        launch, *files, [&](pid_t pid) { loop_.Post(std::bind_front(report_start, pid)); });
    loop_.Post(std::bind_front(report_exit, exit));
  });
}

void Worker::LaunchDriver(proto::LaunchDriver launch) {
  const AppId id = launch.app().id();
  Driver& driver = drivers_[id];
  if (driver.process != nullptr) return;
  driver.state.set_app(id);
  driver.process = std::make_shared<JobProcess>();
  launch.mutable_app()->set_driver_address(options_.master.ToString());
  RunInBackground([=, this, process = driver.process] {
    AppFiles files(scratch_.path(), AppScratchDir(scratch_.path(), id) += "-driver", launch.app(),
                   credentials_);
    loop_.Post([this, id, exit = process->RunDriver(launch, files, master_.url())] {
      if (!drivers_.contains(id)) return;
      LogInfo("The driver of %s %s", FormatAppId(id), exit.reason());
      *drivers_[id].state.mutable_exit() = exit;
      proto::WorkerToMaster message;
      *message.mutable_driver_exited() = drivers_[id].state;
      master_.Send(message);
      CheckDrained();
    });
  });
}

Worker::Executor* Worker::FindExecutor(AppId app, int id) {
  const auto found = apps_.find(app);
  if (found == apps_.end() || !found->second.executors.contains(id)) return nullptr;
  return &found->second.executors[id];
}

void Worker::EndApp(AppId id) {
  auto entry = apps_.extract(id);
  if (entry.empty()) return;
  for (const auto& [number, executor] : entry.mapped().executors) executor.process->Kill();
  // The files go with the last of the threads that hold them.
  RunInBackground([this, files = std::move(entry.mapped().files)] {
    ScratchDir::Sweep(options_.work_dir, kWorkDirPrefix);
  });
}

void Worker::EndDriver(AppId id) {
  if (const auto entry = drivers_.extract(id)) entry.mapped().process->Kill();
}

void Worker::RunInBackground(std::function<void()> work) {
  background_.remove_if([](const std::future<void>& each) {
    return each.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
  });
  background_.push_back(std::async(
      std::launch::async, [work = std::move(work)]() mutable { std::exchange(work, nullptr)(); }));
}

}  // namespace minispark
