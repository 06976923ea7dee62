#include "cluster_manager/master.h"

#include <unistd.h>

#include "common/logging.h"
#include "common/rpc/methods.h"
#include "common/status.h"
#include "common/units.h"

namespace minispark {
namespace {

// A driver that has not ended this long after it was told to is cut off.
constexpr absl::Duration kKillPatience = absl::Seconds(3);

}  // namespace

Master::Master(std::unique_ptr<rpc::Server> server) : server_(std::move(server)) {
  server_->HandleStream(rpc::kConnectWorker, [this](const auto& stream) { AcceptWorker(stream); });
  server_->HandleStream(rpc::kConnectDriver, [this](const auto& stream) { AcceptDriver(stream); });
  server_->Handle<proto::Empty>(rpc::kGetStatus, [this](const auto&) {
    return rpc::Reply::Of(Status().SerializeAsString());
  });
  server_->Handle<proto::AppRef>(rpc::kKillApp,
                                 [this](const auto& app) -> absl::StatusOr<rpc::Reply> {
                                   MS_RETURN_IF_ERROR(KillApp(app.id()));
                                   return rpc::Reply::Of("");
                                 });
  server_->Serve();
}

Master::~Master() { server_->Stop(); }

void Master::AcceptWorker(const StreamPtr& stream) {
  const auto id = std::make_shared<std::optional<uint64_t>>();
  stream->Start<proto::WorkerToMaster>(
      [this, id, stream](proto::WorkerToMaster& message, std::string_view) {
        if (*id) return OnWorkerMessage(workers_.at(**id), message);
        const proto::WorkerHello& hello = message.hello();
        if (hello.cores() < 1 || hello.memory() < 1) return stream->Cancel();
        *id = hello.location().id();
        RemoveWorker(**id, "it registered again");
        workers_[**id] = {stream, hello};
        LogInfo("Worker %s joined with %s and %s", hello.location().address(),
                Plural(hello.cores(), "core"), FormatBytes(hello.memory()));
        proto::MasterToWorker welcome;
        welcome.mutable_welcome();
        stream->Send(welcome);
        Allocate();
      },
      [this, id](const absl::Status& why) {
        if (*id) RemoveWorker(**id, MessageOf(why));
        Allocate();
      });
}

void Master::OnWorkerMessage(Worker& worker, const proto::WorkerToMaster& message) {
  const proto::ExecutorRef& ref =
      message.has_started() ? message.started().executor() : message.exited().executor();
  const auto executor = worker.executors.find({ref.app(), ref.id()});
  if (executor == worker.executors.end()) return;
  if (message.has_started()) return executor->second.set_pid(message.started().pid());
  worker.executors.erase(executor);
  LogInfo("Executor %d of %s %s", ref.id(), FormatAppId(ref.app()), message.exited().reason());
  proto::MasterToDriver notice;
  *notice.mutable_exited() = message.exited();
  FindApp(ref.app())->stream->Send(notice);
  Allocate();
}

void Master::RemoveWorker(uint64_t id, const std::string& why) {
  const auto entry = workers_.extract(id);
  if (entry.empty()) return;
  entry.mapped().stream->Cancel();
  LogWarning("Worker %s is lost: %s", entry.mapped().hello.location().address(), why);
  proto::MasterToDriver notice;
  notice.set_worker_lost(id);
  for (const App& app : apps_) app.stream->Send(notice);
}

void Master::AcceptDriver(const StreamPtr& stream) {
  const auto id = std::make_shared<std::optional<AppId>>();
  stream->Start<proto::DriverToMaster>(
      [this, id, stream](proto::DriverToMaster& message, std::string_view) {
        if (*id && message.has_limit()) {
          FindApp(**id)->request.limit = std::max(0, message.limit());
          return Allocate();
        }
        if (*id) return KillExecutor(**id, message.kill_executor());
        const proto::AppDescription& app = message.hello().app();
        const proto::ResourceRequest& wanted = message.hello().resources();
        if (!message.has_hello() || FindApp(app.id()) != nullptr || wanted.executors() < 0 ||
            wanted.cores() < 0 || wanted.memory() < 0) {
          return stream->Cancel();
        }
        *id = app.id();
        LogInfo("%s (%s) arrived", FormatAppId(app.id()), app.name());
        apps_.push_back({stream, app, {wanted.executors(), wanted.cores(), wanted.memory()}});
        if (wanted.has_limit()) apps_.back().request.limit = std::max(0, wanted.limit());
        Allocate();
      },
      [this, id](const absl::Status&) {
        if (*id) RemoveApp(**id);
      });
}

void Master::KillExecutor(AppId app, int executor) {
  proto::MasterToWorker kill;
  kill.mutable_kill()->set_app(app);
  kill.mutable_kill()->set_id(executor);
  for (const auto& [id, worker] : workers_) {
    if (worker.executors.contains({app, executor})) worker.stream->Send(kill);
  }
}

// Its resources are free at once: workers kill its executors before they start any other.
void Master::RemoveApp(AppId id) {
  App* app = FindApp(id);
  if (app == nullptr) return;
  app->stream->Cancel();
  apps_.remove_if([&](const App& each) { return &each == app; });
  LogInfo("%s ended", FormatAppId(id));
  proto::MasterToWorker ended;
  ended.mutable_app_ended()->set_id(id);
  for (auto& [worker_id, worker] : workers_) {
    std::erase_if(worker.executors, [&](const auto& entry) { return entry.first.first == id; });
    worker.stream->Send(ended);
  }
  Allocate();
}

absl::Status Master::KillApp(AppId id) {
  const App* app = FindApp(id);
  if (app == nullptr) return absl::NotFoundError(FormatAppId(id) + " is not running there");
  proto::MasterToDriver killed;
  killed.mutable_killed();
  app->stream->Send(killed);
  server_->loop().After(kKillPatience, [this, id] { RemoveApp(id); });
  return absl::OkStatus();
}

Master::App* Master::FindApp(AppId id) {
  const auto found =
      std::ranges::find(apps_, id, [](const App& app) { return app.description.id(); });
  return found == apps_.end() ? nullptr : &*found;
}

void Master::Allocate() {
  for (App& app : apps_) AllocateTo(app);
}

void Master::AllocateTo(App& app) {
  const AppId id = app.description.id();
  std::vector<Worker*> workers;
  std::vector<WorkerRoom> rooms;
  int held = 0;
  for (auto& [worker_id, worker] : workers_) {
    workers.push_back(&worker);
    const proto::WorkerHello& hello = worker.hello;
    WorkerRoom& room = rooms.emplace_back(
        WorkerRoom{hello.cores(), hello.memory(), hello.cores(), hello.memory()});
    for (const auto& [key, executor] : worker.executors) {
      room.free_cores -= executor.grant().cores();
      room.free_memory -= executor.grant().memory();
      room.executors += key.first == id;
    }
    held += room.executors;
  }

  // Once under way, an application makes do with the workers that are left.
  ExecutorRequest least = app.request;
  if (app.next_executor > 0) least.executors = 0;
  proto::MasterToDriver message;
  proto::Allocation& allocation = *message.mutable_allocation();
  allocation.set_unsatisfiable(WhyUnsatisfiable(least, rooms));
  if (allocation.unsatisfiable().empty()) {
    for (const Placement& placement : PlaceExecutors(app.request, rooms)) {
      Worker& worker = *workers[placement.worker];
      proto::ExecutorGrant& grant = *allocation.add_granted();
      grant.set_app(id);
      grant.set_id(app.next_executor++);
      grant.set_cores(placement.cores);
      grant.set_memory(placement.memory);
      *grant.mutable_worker() = worker.hello.location();
      *worker.executors[{id, grant.id()}].mutable_grant() = grant;
      proto::MasterToWorker launch;
      *launch.mutable_launch()->mutable_app() = app.description;
      *launch.mutable_launch()->mutable_grant() = grant;
      worker.stream->Send(launch);
    }
    allocation.set_queued(held + allocation.granted_size() == 0 && app.request.limit > 0);
  }
  if (std::string notice = message.SerializeAsString(); notice != app.last_notice) {
    app.last_notice = std::move(notice);
    app.stream->Send(message);
  }
}

proto::ClusterStatus Master::Status() const {
  proto::ClusterStatus status;
  status.set_master_pid(getpid());
  std::map<AppId, int> executor_counts;
  for (const auto& [id, worker] : workers_) {
    proto::ClusterStatus::Worker& entry = *status.add_workers();
    *entry.mutable_hello() = worker.hello;
    for (const auto& [key, executor] : worker.executors) {
      *entry.add_executors() = executor;
      ++executor_counts[key.first];
    }
  }
  for (const App& app : apps_) {
    proto::ClusterStatus::App& entry = *status.add_apps();
    entry.set_id(app.description.id());
    entry.set_name(app.description.name());
    entry.set_executors(executor_counts[entry.id()]);
  }
  return status;
}

}  // namespace minispark
