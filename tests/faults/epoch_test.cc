// Masters that restart, and messages from an earlier time.

#include <csignal>

#include "common/rpc/methods.h"
#include "proto/execution.pb.h"
#include "tests/faults/fault_test.h"
#include "tests/faults/scripted_peer.h"

namespace minispark::test {
namespace {

using testing::Contains;
using testing::Each;
using testing::ElementsAre;
using testing::UnorderedElementsAre;

class ScriptedWorker : public ScriptedPeer<proto::MasterToWorker> {
 public:
  ScriptedWorker(const rpc::Credentials& credentials, const rpc::Address& master)
      : ScriptedPeer(credentials, master, rpc::kConnectWorker) {
    proto::WorkerHello& hello = *greeting.mutable_hello();
    hello.mutable_location()->set_id(1);
    // The master's port is ours, and serves no shuffle.
    hello.mutable_location()->set_address(master.ToString());
    hello.set_cores(1);
    hello.set_memory(1 << 30);
    Send(greeting);
    Await(&proto::MasterToWorker::has_welcome);
  }

  proto::WorkerToMaster greeting;
};

using P6 = FaultTest;

TEST_F(P6, AnOldSuccessRestoresNothing) {
  cluster_.Start(/*workers=*/1);
  proto::ExecutorReport report;
  report.mutable_hello()->set_kernels(std::stoi(Submit({"count_kernels"}).Wait().out));
  ScriptedWorker worker(Secrets(), MasterAddress());
  Process job = Submit({"held", gates_.path(), "1", "0"},
                       {"spark.speculation=true", "spark.task.reaper.killTimeout=1h"});
  const proto::LaunchExecutor launch = worker.Await(&proto::MasterToWorker::has_launch).launch();
  std::optional<ScriptedPeer<proto::ExecutorCommand>> executor;
  executor.emplace(Secrets(), rpc::Address::Parse(launch.app().driver_address()).value(),
                   rpc::kConnectExecutor);
  report.mutable_hello()->set_app(launch.app().id());
  report.mutable_hello()->set_id(launch.grant().id());
  executor->Send(report);
  const auto has_task = [](const proto::ExecutorCommand& command) {
    return command.launches_size() > 0;
  };
  const proto::TaskLaunch held = executor->Await(has_task).launches(0);

  // By now the real executor has run that map task too. The old attempt claims to have no rows.
  gate_.AwaitArrival();
  report.Clear();
  report.add_tasks()->set_task(held.task());
  executor->Send(report);
  EXPECT_EQ(executor->Await(has_task).launches(0).stage(), 1);
  executor.reset();
  gate_.Open();
  EXPECT_THAT(job.Wait(), Prints(kHeldAnswer));
  EXPECT_THAT(Attempts(0).at(held.partition()), ElementsAre("succeeded", "succeeded"));
}

TEST_F(P6, AnOldFetchFailureDropsNoNewOutput) {
  cluster_.Start(/*workers=*/1, /*cores=*/2);
  const Gate slow(gates_ / "0");
  const Gate quick(gates_ / "1");
  const Gate late(gates_ / "late");
  Process job = Submit({"late_failure", gates_.path()});
  slow.AwaitArrival();
  quick.AwaitArrival();
  const std::string app = cluster_.Query({"apps"}).at(0).at("id");
  ASSERT_GT(
      std::filesystem::remove_all(std::filesystem::directory_iterator(cluster_.work_dir())->path() /
                                  app / "shuffle-0"),
      0);
  slow.Open();
  late.AwaitArrival();
  quick.Open();
  WaitUntil("the stage has rerun", [this] { return Attempts(1).at(1).back() == "succeeded"; });
  late.Open();
  EXPECT_THAT(job.Wait(), Prints("179700\n"));
  EXPECT_THAT(Attempts(1),
              Each(testing::Pair(testing::_, ElementsAre("fetch_failed", "succeeded"))));
  EXPECT_EQ(cluster_.Tasks(0).size(), 12);
}

class P7 : public FaultTest {
 protected:
  void StopMaster(int signal) {
    const Json status = cluster_.Status();
    url_ = status.at("master");
    kill(status.at("master_pid"), signal);
    AwaitLog("Lost the master");
  }

  // The ids of the executors, once workers and driver are back.
  std::vector<int> RestartMaster(int workers, int executors) const {
    cluster_.StartMasterAt(url_);
    std::vector<int> ids;
    WaitUntil("all are back", [&] {
      const Json status = cluster_.Status();
      ids.clear();
      for (const Json& worker : status.at("workers")) {
        EXPECT_GE(worker.at("free_cores"), 0);
        for (const Json& executor : worker.at("executors")) ids.push_back(executor.at("id"));
      }
      return status.at("workers").size() == workers && ids.size() == executors &&
             Column<std::string>(status.at("apps"), "name") == Lines{"scenarios"};
    });
    return ids;
  }

  std::string url_;
};

TEST_F(P7, AJobKeepsItsExecutorsOverARestart) {
  cluster_.Start();
  Process job = Submit({"held", gates_.path(), "1", "0"});
  gate_.AwaitArrival();
  for (const int signal : {SIGKILL, SIGTERM}) {
    StopMaster(signal);
    EXPECT_THAT(RestartMaster(2, 2), UnorderedElementsAre(0, 1));
  }
  gate_.Open();
  EXPECT_THAT(job.Wait(), Prints(kHeldAnswer));
  EXPECT_THAT(Column<int>(cluster_.Query({"tasks", "last"}), "attempt"), Each(0));
}

TEST_F(P7, StartingALocalClusterAgainBringsItsMasterBack) {
  cluster_.Start();
  Process job = Submit({"held", gates_.path(), "1", "0"});
  gate_.AwaitArrival();
  StopMaster(SIGKILL);
  WaitUntil("it is gone", [this] { return cluster_.Run({"cluster", "start"}).code == 0; });
  WaitUntil("the job is back",
            [this] { return Sum(cluster_.Status().at("apps"), "executors") == 2; });
  EXPECT_EQ(cluster_.Status().at("master"), url_);
  gate_.Open();
  EXPECT_THAT(job.Wait(), Prints(kHeldAnswer));
}

TEST_F(P7, AJobEndsWithoutAMasterAndTheNextOneCleansUp) {
  cluster_.Start();
  Process job = Submit({"held", gates_.path(), "0", "0"});
  gate_.AwaitArrival();
  StopMaster(SIGKILL);
  gate_.Open();
  EXPECT_THAT(job.Wait(), Prints(kHeldAnswer));
  cluster_.StartMasterAt(url_);
  WaitUntil("the workers are back", [this] { return cluster_.Status().at("workers").size() == 2; });
}

TEST_F(P7, AnExecutorThatDiedMeanwhileIsReplacedUnderANewId) {
  cluster_.Start(/*workers=*/1);
  Process job = Submit({"reducers_held", gates_.path()}, {"spark.minispark.executorWait=1h"});
  const pid_t executor = cluster_.PidsOf(Gate(gates_ / "0").AwaitArrival()).executor;
  StopMaster(SIGKILL);
  kill(executor, SIGKILL);
  WaitUntil("it is gone", [&] { return kill(executor, 0) != 0; });
  cluster_.StartMasterAt(url_);
  const Gate second(gates_ / "1");
  EXPECT_EQ(second.AwaitArrival(), 1);
  second.Open();
  EXPECT_THAT(job.Wait(), Prints(kHeldAnswer));
  EXPECT_EQ(cluster_.Tasks(0).size(), 6);
}

TEST_F(P7, AWorkerThatDiedMeanwhileIsGivenUp) {
  cluster_.Start();
  Process job = Submit({"held", gates_.path(), "1", "0"});
  const pid_t worker = cluster_.PidsOf(gate_.AwaitArrival()).worker;
  StopMaster(SIGKILL);
  kill(worker, SIGKILL);
  cluster_.StartMasterAt(url_);
  EXPECT_THAT(job.Wait(), Prints(kHeldAnswer));
  EXPECT_THAT(Attempts(1).at(0), Contains("lost"));
}

TEST_F(P7, WithNoMasterAndNoExecutorTheJobFails) {
  cluster_.Start(/*workers=*/1);
  Process job = Submit({"held", gates_.path(), "1", "0"}, {"spark.minispark.executorWait=300ms"});
  const pid_t executor = cluster_.PidsOf(gate_.AwaitArrival()).executor;
  StopMaster(SIGKILL);
  kill(executor, SIGKILL);
  EXPECT_THAT(job.Wait(), Refuses(1, "Lost the master at " + url_));
  cluster_.StartMasterAt(url_);
  WaitUntil("the worker is back", [this] { return cluster_.Status().at("workers").size() == 1; });
}

TEST_F(P7, ARepeatedRegistrationCountsOnce) {
  cluster_.Start(/*workers=*/1);
  ScriptedWorker first(Secrets(), MasterAddress());
  first.Send(first.greeting);
  const ScriptedWorker again(Secrets(), MasterAddress());
  EXPECT_THAT(Column<int>(cluster_.Status().at("workers"), "cores"), ElementsAre(1, 1));
}

}  // namespace
}  // namespace minispark::test
