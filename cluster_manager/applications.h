#pragma once

#include <list>
#include <map>
#include <set>

#include "cluster_manager/worker_roster.h"
#include "common/ids.h"

namespace minispark {

// The master's applications. It grants them the workers' cores and memory, first come first served,
// and tells each driver when an executor or a worker is gone.
//
// After a restart, workers and drivers come back in any order. Each hello is compared with what the
// others have said: an executor that only its worker knows is killed, and one that only its driver
// knows has ended.
class Applications {
 public:
  using StreamPtr = std::shared_ptr<rpc::Stream>;

  Applications(rpc::EventLoop& loop, const WorkerRoster& workers)
      : loop_(loop), workers_(workers) {}

  // Call each after the roster has changed.
  void OnWorkerHello(const proto::WorkerHello& hello);
  void OnWorkerDraining(uint64_t worker);
  void OnWorkerLost(uint64_t worker);

  void OnExecutorStarted(const proto::RunningExecutor& started);
  void OnExecutorExit(const proto::ExecutorExit& exit);

  void OnDriverHello(const StreamPtr& stream, const proto::DriverHello& hello);
  void OnDriverMessage(AppId id, const proto::DriverToMaster& message);
  void OnDriverGone(const StreamPtr& stream, bool silent);

  // False if its driver is not connected.
  bool TellKilled(AppId id);
  // If its driver comes back, it is refused with `why`.
  void End(AppId id, const std::string& why);
  void EndAll(const std::string& why);

  bool IsRunning(AppId id) { return Find(id) != nullptr; }
  // Those of ended applications count until they hang up.
  bool has_drivers() const { return !drivers_.empty(); }
  proto::ClusterStatus Status() const;

 private:
  struct Executor {
    uint64_t worker() const { return state.grant().worker().id(); }

    proto::RunningExecutor state;
    // Not until the driver has accepted the grant.
    bool launched = true;
  };
  struct App {
    AppId id = 0;
    // Null while the driver is away.
    StreamPtr stream;
    // Counts the driver's hellos, which void the timers of earlier absences.
    int visits = 0;
    proto::AppDescription description;
    proto::ResourceRequest request;
    std::map<int, Executor> executors;
    int next_executor = 0;
    // What it was last told, which is not repeated.
    std::optional<std::string> last_notice;
  };

  App* Find(AppId id);
  App& FindOrAdd(AppId id);
  void ReconcileWithDriver(App& app, const proto::DriverHello& hello);
  void AwaitWorker(const App& app, uint64_t worker);
  void AwaitDriver(const App& app, absl::Duration patience, bool only_if_idle);

  void Launch(App& app, int id);
  void KillExecutor(App& app, int id);
  void RemoveExecutor(App& app, const proto::ExecutorExit& exit);
  void RemoveVanished(App& app, int id);
  void LeaveWorker(App& app, uint64_t worker);
  void LoseWorker(App& app, uint64_t worker);

  void Allocate();
  void AllocateTo(App& app);

  rpc::EventLoop& loop_;
  const WorkerRoster& workers_;
  // In the order of arrival.
  std::list<App> apps_;
  // The latest, and why they ended.
  std::map<AppId, std::string> ended_;
  std::set<StreamPtr> drivers_;
};

}  // namespace minispark
