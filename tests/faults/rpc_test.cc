// Calls that are lost or repeated, tasks that cannot be taken, and ports that cannot be used.

#include "common/ids.h"
#include "common/rpc/client.h"
#include "common/rpc/methods.h"
#include "proto/cluster.pb.h"
#include "proto/files.pb.h"
#include "tests/cluster/harness/closed_port.h"
#include "tests/faults/fault_test.h"
#include "tests/support/methods.h"

namespace minispark::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

// The fault, and which message of each method it strikes. Streams have several.
class N4 : public FaultTest, public testing::WithParamInterface<std::tuple<std::string, int>> {
 protected:
  std::string AllLogs() const {
    std::string text;
    for (const auto& file : std::filesystem::recursive_directory_iterator(cluster_.state_dir())) {
      if (file.path().extension() == ".log") text += Contents(file.path());
    }
    return text;
  }

  // Only the command line of another host, and a driver whose executors have left, make these.
  void MakeRareCalls(AppId app) const {
    rpc::Client client(Secrets(), absl::Seconds(20));
    proto::ReadLogRequest log;
    log.set_app(app);
    log.set_executor(cluster_.Tasks(0).at(0).at("executor"));
    const std::string worker = cluster_.Status().at("workers").at(0).at("address");
    EXPECT_EQ(client.Call(worker, rpc::kReadLog, log).status(), absl::OkStatus());
    EXPECT_TRUE(absl::IsNotFound(client.Call(worker, rpc::kGetDriver, proto::AppRef()).status()));
    proto::RemoveFilesRequest removal;
    removal.set_app(app);
    removal.set_shuffle(0);
    EXPECT_EQ(client.Call(worker, rpc::kRemoveFiles, removal).status(), absl::OkStatus());
  }

  void KillAJob() const {
    Process job = Submit({"driver_held", gates_.path()});
    gate_.AwaitArrival();
    cluster_.Output({"kill", "--master", MasterAddress().ToMasterUrl(), "last"});
    EXPECT_NE(job.Wait().code, 0);
  }
};

TEST_P(N4, EveryRpcIsSafeToLoseOrRepeat) {
  const auto& [fault, place] = GetParam();
  cluster_.SetVariable("MINISPARK_RPC_CHAOS", absl::StrFormat("%s:%d", fault, place));
  cluster_.Start();
  EXPECT_THAT(cluster_.Run({"submit", "--deploy-mode", "cluster", "--conf",
                            "spark.shuffle.readHostLocalDisk=false", kScenarios, "every_call"}),
              Prints("179700\n"));
  const Json apps = cluster_.Query({"apps"});
  ASSERT_EQ(apps.size(), 1);
  MakeRareCalls(ParseAppId(apps.at(0).at("id").get<std::string>()).value());
  if (place == 1) KillAJob();
  const std::string logs = AllLogs();
  for (const Method& method : AllMethods()) {
    if (place > 1 && !method.is_stream) continue;
    EXPECT_THAT(logs, HasSubstr(absl::StrFormat("%s of %s", fault, method.path)));
  }
  WaitUntil("both workers are there",
            [this] { return cluster_.Status().at("workers").size() == 2; });
}

INSTANTIATE_TEST_SUITE_P(, N4,
                         testing::Combine(testing::Values("lose-request", "lose-reply", "repeat"),
                                          testing::Range(1, 5)));

using N6 = FaultTest;

TEST_F(N6, ATaskThatCannotBeDecodedCostsNoExecutor) {
  cluster_.Start();
  EXPECT_THAT(Submit({"undecodable"}).Wait(), Refuses(1, "this value cannot be decoded here"));
  EXPECT_THAT(Logs(), Not(HasSubstr("Executor 2")));
  EXPECT_THAT(Column<std::string>(cluster_.Tasks(0), "state"), Not(testing::Contains("lost")));
}

TEST_F(N6, SlowATaskTooLargeToSendCostsNoExecutor) {
  cluster_.Start();
  EXPECT_THAT(Submit({"oversized"}).Wait(), Refuses(1, "take more than 1 GiB"));
  EXPECT_THAT(Logs(), Not(HasSubstr("Executor 2")));
}

using N8 = FaultTest;

TEST_F(N8, ASecondDaemonNamesThePortInUse) {
  cluster_.Start();
  const std::string port = std::to_string(MasterAddress().port);
  const auto names_it = AllOf(Refuses(1, port), Refuses(1, "in use"));
  EXPECT_THAT(cluster_.Run({"master", "--port", port}), names_it);
  EXPECT_THAT(cluster_.Run({"worker", MasterAddress().ToMasterUrl(), "--port", port}), names_it);
}

TEST_F(N8, ProxiesAreIgnored) {
  const ClosedPort proxy;
  for (const char* name : {"http_proxy", "https_proxy", "grpc_proxy"}) {
    cluster_.SetVariable(name, "http://127.0.0.1:" + proxy.number());
  }
  for (const char* name : {"no_proxy", "no_grpc_proxy"}) cluster_.SetVariable(name, "");
  cluster_.Start();
  EXPECT_THAT(Submit({"every_call"}, {"spark.shuffle.readHostLocalDisk=false"}).Wait(),
              Prints("179700\n"));
}

}  // namespace
}  // namespace minispark::test
