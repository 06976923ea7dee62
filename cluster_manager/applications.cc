#include "cluster_manager/applications.h"

#include "cluster_manager/allocation.h"
#include "common/logging.h"

namespace minispark {
namespace {

// A living driver is back within a second. Its executors end with it, so while one runs it may only
// be cut off from the master, and is waited for longer.
constexpr absl::Duration kDriverReturnPatience = absl::Seconds(3);
constexpr absl::Duration kBusyDriverReturnPatience = absl::Seconds(30);
constexpr size_t kRememberedEnds = 10'000;

void Tell(const Applications::StreamPtr& driver, const proto::MasterToDriver& message) {
  if (driver != nullptr) driver->Send(message);
}

void TellEnded(const Applications::StreamPtr& driver, const std::string& why) {
  proto::MasterToDriver message;
  message.set_ended(why);
  Tell(driver, message);
}

void TellDraining(const Applications::StreamPtr& driver, uint64_t worker) {
  proto::MasterToDriver message;
  message.set_worker_draining(worker);
  Tell(driver, message);
}

bool Avoids(const proto::ResourceRequest& request, uint64_t worker) {
  return std::ranges::count(request.avoided_workers(), worker) > 0;
}

proto::MasterToWorker EndAppMessage(AppId id) {
  proto::MasterToWorker message;
  message.set_end_app(id);
  return message;
}

}  // namespace

void Applications::OnWorkerHello(const proto::WorkerHello& hello) {
  const uint64_t worker = hello.location().id();
  for (const AppId id : hello.apps()) {
    if (ended_.contains(id)) {
      workers_.Send(worker, EndAppMessage(id));
    } else if (Find(id) == nullptr) {
      const App& app = FindOrAdd(id);
      AwaitDriver(app, kDriverReturnPatience, /*only_if_idle=*/true);
      AwaitDriver(app, kBusyDriverReturnPatience, /*only_if_idle=*/false);
    }
  }
  std::set<std::pair<AppId, int>> running;
  for (const proto::RunningExecutor& executor : hello.executors()) {
    App* app = Find(executor.grant().app());
    if (app == nullptr) continue;
    const int id = executor.grant().id();
    running.emplace(app->id, id);
    const bool added = app->executors.insert_or_assign(id, Executor{executor}).second;
    if (added && app->stream != nullptr) KillExecutor(*app, id);
  }
  for (App& app : apps_) {
    for (auto next = app.executors.begin(); next != app.executors.end();) {
      const auto& [id, executor] = *next++;
      if (executor.worker() == worker && executor.launched && !running.contains({app.id, id})) {
        RemoveVanished(app, id);
      }
    }
    if (hello.draining()) TellDraining(app.stream, worker);
  }
  Allocate();
}

void Applications::OnWorkerDraining(uint64_t worker) {
  for (const App& app : apps_) TellDraining(app.stream, worker);
  Allocate();
}

void Applications::OnWorkerLost(uint64_t worker) {
  for (App& app : apps_) LoseWorker(app, worker);
  Allocate();
}

void Applications::OnExecutorStarted(const proto::RunningExecutor& started) {
  App* app = Find(started.grant().app());
  if (app == nullptr || !app->executors.contains(started.grant().id())) return;
  app->executors[started.grant().id()].state.set_pid(started.pid());
}

void Applications::OnExecutorExit(const proto::ExecutorExit& exit) {
  App* app = Find(exit.executor().app());
  if (app == nullptr || !app->executors.contains(exit.executor().id())) return;
  RemoveExecutor(*app, exit);
  Allocate();
}

void Applications::OnDriverHello(const StreamPtr& stream, const proto::DriverHello& hello) {
  const AppId id = hello.app().id();
  drivers_.insert(stream);
  if (const auto ended = ended_.find(id); ended != ended_.end()) {
    return TellEnded(stream, ended->second);
  }
  App& app = FindOrAdd(id);
  if (app.stream != nullptr) {
    app.stream->Cancel();
    drivers_.erase(app.stream);
  }
  LogInfo("%s (%s) %s", FormatAppId(id), hello.app().name(),
          hello.next_executor() > 0 ? "is back" : "arrived");
  app.stream = stream;
  ++app.visits;
  app.description = hello.app();
  app.request = hello.resources();
  app.next_executor = std::max(app.next_executor, hello.next_executor());
  app.last_notice.reset();
  ReconcileWithDriver(app, hello);
  Allocate();
}

void Applications::ReconcileWithDriver(App& app, const proto::DriverHello& hello) {
  std::set<int> claimed;
  for (const proto::ExecutorGrant& grant : hello.executors()) {
    claimed.insert(grant.id());
    if (app.executors.contains(grant.id())) {
      Launch(app, grant.id());
    } else if (workers_.all.contains(grant.worker().id())) {
      RemoveVanished(app, grant.id());
    } else {
      *app.executors[grant.id()].state.mutable_grant() = grant;
    }
  }
  for (auto next = app.executors.begin(); next != app.executors.end();) {
    if (const int id = next++->first; !claimed.contains(id)) KillExecutor(app, id);
  }
  for (const uint64_t worker : hello.workers()) {
    if (!workers_.all.contains(worker)) AwaitWorker(app, worker);
  }
  for (const auto& [id, worker] : workers_.all) {
    if (worker.hello.draining()) TellDraining(app.stream, id);
  }
}

void Applications::AwaitWorker(const App& app, uint64_t worker) {
  loop_.After(kWorkerReturnPatience, [this, worker, id = app.id] {
    if (Find(id) == nullptr || workers_.all.contains(worker)) return;
    LoseWorker(*Find(id), worker);
    Allocate();
  });
}

void Applications::OnDriverMessage(AppId id, const proto::DriverToMaster& message) {
  App* app = Find(id);
  if (app == nullptr) return;
  if (message.has_launch_executor()) return Launch(*app, message.launch_executor());
  if (message.has_goodbye()) return End(id, "the application has ended");
  if (message.has_kill_executor()) KillExecutor(*app, message.kill_executor());
  if (message.has_resources()) {
    const proto::ResourceRequest before = std::exchange(app->request, message.resources());
    // A grant may have crossed the word that its worker is to be avoided.
    for (auto next = app->executors.begin(); next != app->executors.end();) {
      const auto& [executor_id, executor] = *next++;
      if (!executor.launched && Avoids(app->request, executor.worker()) &&
          !Avoids(before, executor.worker()))
        RemoveVanished(*app, executor_id);
    }
  }
  if (message.has_release_worker()) {
    LeaveWorker(*app, message.release_worker());
    workers_.Send(message.release_worker(), EndAppMessage(id));
  }
  Allocate();
}

void Applications::OnDriverGone(const StreamPtr& stream, bool silent) {
  drivers_.erase(stream);
  const auto app = std::ranges::find(apps_, stream, &App::stream);
  if (app == apps_.end()) return;
  app->stream = nullptr;
  if (silent) return End(app->id, "it ended the application, whose driver was silent for too long");
  std::erase_if(app->executors, [](const auto& entry) { return !entry.second.launched; });
  AwaitDriver(*app, kDriverReturnPatience, /*only_if_idle=*/true);
  AwaitDriver(*app, kBusyDriverReturnPatience, /*only_if_idle=*/false);
  Allocate();
}

void Applications::AwaitDriver(const App& app, absl::Duration patience, bool only_if_idle) {
  loop_.After(patience, [=, this, id = app.id, visits = app.visits] {
    const App* absent = Find(id);
    if (absent == nullptr || absent->visits != visits) return;
    if (only_if_idle && !absent->executors.empty()) return AwaitDriver(*absent, patience, true);
    End(id, "it ended the application, whose driver was away for too long");
  });
}

bool Applications::TellKilled(AppId id) {
  const App* app = Find(id);
  if (app == nullptr || app->stream == nullptr) return false;
  proto::MasterToDriver message;
  message.mutable_killed();
  Tell(app->stream, message);
  return true;
}

// Its resources are free at once: workers kill its executors before they start any other.
void Applications::End(AppId id, const std::string& why) {
  if (!ended_.emplace(id, why).second) return;
  if (ended_.size() > kRememberedEnds) ended_.erase(ended_.begin());
  if (const App* app = Find(id)) TellEnded(app->stream, why);
  apps_.remove_if([&](const App& app) { return app.id == id; });
  LogInfo("%s ended", FormatAppId(id));
  for (const auto& [worker_id, worker] : workers_.all) worker.stream->Send(EndAppMessage(id));
  Allocate();
}

void Applications::EndAll(const std::string& why) {
  while (!apps_.empty()) End(apps_.back().id, why);
}

Applications::App* Applications::Find(AppId id) {
  const auto found = std::ranges::find(apps_, id, &App::id);
  return found == apps_.end() ? nullptr : &*found;
}

Applications::App& Applications::FindOrAdd(AppId id) {
  App* found = Find(id);
  return found != nullptr ? *found : apps_.emplace_back(App{.id = id});
}

void Applications::Launch(App& app, int id) {
  const auto found = app.executors.find(id);
  if (found == app.executors.end() || std::exchange(found->second.launched, true)) return;
  proto::MasterToWorker message;
  *message.mutable_launch()->mutable_app() = app.description;
  *message.mutable_launch()->mutable_grant() = found->second.state.grant();
  workers_.Send(found->second.worker(), message);
}

// One that runs holds its resources until its worker reports the exit.
void Applications::KillExecutor(App& app, int id) {
  const auto found = app.executors.find(id);
  if (found == app.executors.end()) return;
  if (!found->second.launched || !workers_.all.contains(found->second.worker())) {
    app.executors.erase(found);
    return;
  }
  proto::MasterToWorker message;
  message.mutable_kill()->set_app(app.id);
  message.mutable_kill()->set_id(id);
  workers_.Send(found->second.worker(), message);
}

void Applications::RemoveExecutor(App& app, const proto::ExecutorExit& exit) {
  app.executors.erase(exit.executor().id());
  LogInfo("Executor %d of %s %s", exit.executor().id(), FormatAppId(app.id), exit.exit().reason());
  proto::MasterToDriver message;
  *message.mutable_exited() = exit;
  Tell(app.stream, message);
}

void Applications::RemoveVanished(App& app, int id) {
  app.executors.erase(id);
  proto::MasterToDriver message;
  // With no `exit`, since nobody knows whether it ever ran.
  message.mutable_exited()->mutable_executor()->set_id(id);
  Tell(app.stream, message);
}

void Applications::LeaveWorker(App& app, uint64_t worker) {
  std::erase_if(app.executors, [&](const auto& entry) { return entry.second.worker() == worker; });
}

void Applications::LoseWorker(App& app, uint64_t worker) {
  LeaveWorker(app, worker);
  proto::MasterToDriver message;
  message.set_worker_lost(worker);
  Tell(app.stream, message);
}

void Applications::Allocate() {
  for (App& app : apps_) {
    if (app.stream != nullptr) AllocateTo(app);
  }
}

void Applications::AllocateTo(App& app) {
  std::vector<const proto::WorkerLocation*> locations;
  std::vector<WorkerRoom> rooms;
  std::map<uint64_t, size_t> places;
  for (const auto& [id, worker] : workers_.all) {
    const proto::WorkerHello& hello = worker.hello;
    if (hello.draining()) continue;
    places[id] = rooms.size();
    locations.push_back(&hello.location());
    rooms.push_back(
        {hello.cores(), hello.memory(), hello.cores(), hello.memory(), Avoids(app.request, id)});
  }
  ExecutorRequest request{std::max(0, app.request.executors()), std::max(0, app.request.cores()),
                          std::max<int64_t>(0, app.request.memory())};
  if (app.request.has_limit()) request.limit = app.request.limit();
  for (const App& holder : apps_) {
    for (const auto& [id, executor] : holder.executors) {
      const auto place = places.find(executor.worker());
      // One on a draining worker is to be replaced now. One whose worker is awaited is not.
      request.held +=
          &holder == &app && (place != places.end() || !workers_.all.contains(executor.worker()));
      if (place == places.end()) continue;
      rooms[place->second].free_cores -= executor.state.grant().cores();
      rooms[place->second].free_memory -= executor.state.grant().memory();
    }
  }

  // Once under way, an application makes do with the workers that are left.
  ExecutorRequest least = request;
  if (app.next_executor > 0) least.executors = 0;
  proto::MasterToDriver message;
  proto::Allocation& allocation = *message.mutable_allocation();
  allocation.set_unsatisfiable(WhyUnsatisfiable(least, rooms));
  if (allocation.unsatisfiable().empty()) {
    for (const Placement& placement : PlaceExecutors(request, rooms)) {
      proto::ExecutorGrant& grant = *allocation.add_granted();
      grant.set_app(app.id);
      grant.set_id(app.next_executor++);
      grant.set_cores(placement.cores);
      grant.set_memory(placement.memory);
      *grant.mutable_worker() = *locations[placement.worker];
      Executor& executor = app.executors[grant.id()] = {.launched = false};
      *executor.state.mutable_grant() = grant;
    }
    allocation.set_queued(app.executors.empty() && request.limit > 0);
  }
  if (std::string notice = message.SerializeAsString(); notice != app.last_notice) {
    app.last_notice = std::move(notice);
    app.stream->Send(message);
  }
}

proto::ClusterStatus Applications::Status() const {
  proto::ClusterStatus status;
  std::map<uint64_t, proto::WorkerHello*> workers;
  for (const auto& [id, worker] : workers_.all)
    workers[id] = &(*status.add_workers() = worker.hello);
  for (const App& app : apps_) {
    if (app.stream == nullptr && app.executors.empty()) continue;
    proto::ClusterStatus::App& entry = *status.add_apps();
    entry.set_id(app.id);
    entry.set_name(app.description.name());
    entry.set_executors(static_cast<int>(app.executors.size()));
    for (const auto& [id, executor] : app.executors) {
      const auto worker = workers.find(executor.worker());
      if (worker != workers.end()) *worker->second->add_executors() = executor.state;
    }
  }
  return status;
}

}  // namespace minispark
