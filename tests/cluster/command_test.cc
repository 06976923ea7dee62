#include <csignal>

#include "common/daemon_file.h"
#include "tests/cluster/harness/cluster.h"

namespace minispark::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(CommandTest, EveryCommandHasHelp) {
  const Cluster cluster;
  const std::string overview = cluster.Output({"--help"});
  for (const std::string name :
       {"cluster", "master", "worker", "submit", "apps", "stages", "tasks", "logs", "kill", "sql",
        "connect", "ui", "shell", "new", "certs", "trace", "health", "settings"}) {
    EXPECT_THAT(overview, HasSubstr("  " + name + " "));
    EXPECT_THAT(cluster.Output({name, "--help"}), HasSubstr("minispark " + name));
  }
  EXPECT_THAT(cluster.Output({"--version"}), testing::MatchesRegex("minispark [0-9.]+\n"));
  EXPECT_EQ(cluster.Run({}).code, 2);
}

TEST(CommandTest, StartsShowsAndStopsACluster) {
  const Cluster cluster;
  cluster.Start(/*workers=*/3, /*cores=*/2);
  const Json workers = cluster.Query({"cluster", "status"}).at("workers");
  EXPECT_THAT(Column<int>(workers, "cores"), ElementsAre(2, 2, 2));
  EXPECT_THAT(Column<int>(workers, "memory"), testing::Each(512 << 20));
  EXPECT_THAT(cluster.Run({"cluster", "start", "--port", "0"}), Refuses(1, "already running"));
  cluster.Stop();
  EXPECT_THAT(cluster.Run({"cluster", "status"}), Refuses(1, "No cluster is running"));
}

TEST(CommandTest, DaemonsRunInTheForeground) {
  const TempDir dir;
  const Cluster cluster;
  const auto address_of = [&](const std::string& name) {
    WaitUntil(name + " is up", [&] { return ReadDaemonFile(dir / name).has_value(); });
    return ReadDaemonFile(dir / name)->address;
  };
  Process master = cluster.Launch({"master", "--port", "0", "--pid-file", dir / "master"});
  const std::string url = address_of("master");
  Process worker = cluster.Launch({"worker", url, "--cores", "2", "--pid-file", dir / "worker"});
  address_of("worker");
  for (const char* name : {"master", "worker"}) {
    EXPECT_THAT(cluster.Run({"health", dir / name}), Prints(""));
  }

  EXPECT_EQ(cluster.Output({"submit", "--master", url, kScenarios, "share"}), "48\n");
  EXPECT_THAT(Column<std::string>(cluster.Query({"apps"}), "master"), ElementsAre(url));
  worker.Signal(SIGINT);
  master.Signal(SIGTERM);
  EXPECT_EQ(worker.Wait().code, 0);
  EXPECT_EQ(master.Wait().code, 0);
  EXPECT_THAT(cluster.Run({"health", dir / "worker"}), Refuses(1, "No master or worker holds"));
}

// tests/schedulers/ has the tests that need Slurm.
TEST(CommandTest, SlurmIsRefusedWhereItCannotWork) {
  const Cluster cluster;
  cluster.SetVariable("SLURM_JOB_ID", "");
  EXPECT_THAT(cluster.Run({"submit", "--master", "slurm", kScenarios, "share"}),
              Refuses(1, "only inside a Slurm allocation"));
  cluster.SetVariable("MINISPARK_MASTER", "slurm");
  EXPECT_THAT(cluster.Run({"submit", "--deploy-mode", "cluster", kScenarios, "share"}),
              Refuses(1, "Use sbatch"));
  const Variables direct = {{"MINISPARK_MASTER", "slurm"},
                            {"MINISPARK_STATE_DIR", cluster.state_dir()}};
  EXPECT_THAT(Process({kScenarios, "share"}, direct).Wait(), Refuses(1, "'minispark submit'"));
}

}  // namespace
}  // namespace minispark::test
