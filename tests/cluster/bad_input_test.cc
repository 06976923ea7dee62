#include "tests/cluster/harness/closed_port.h"
#include "tests/cluster/harness/cluster.h"
#include "tests/cluster/harness/crash_notice.h"

namespace minispark::test {
namespace {

using testing::AllOf;

class BadInputTest : public testing::Test {
 protected:
  const TempDir dir_;
  const Cluster cluster_;
};

TEST_F(BadInputTest, AWrongCommandLine) {
  EXPECT_THAT(cluster_.Run({"frobnicate"}), Refuses(2, "frobnicate"));
  EXPECT_THAT(cluster_.Run({"submit", "--nonsense", kScenarios}), Refuses(2, "--nonsense"));
  EXPECT_THAT(cluster_.Run({"submit"}), Refuses(2, "JOB"));
  EXPECT_THAT(cluster_.Run({"submit", "--executor-memory", "lots", kScenarios}),
              Refuses(2, "lots"));
  EXPECT_THAT(cluster_.Run({"submit", "--conf", "spark.typo=1", kScenarios}),
              Refuses(2, "spark.typo"));
  EXPECT_THAT(cluster_.Run({"cluster", "start", "--port", "0", "--workers", "0"}),
              Refuses(2, "--workers"));
  EXPECT_THAT(cluster_.Run({"submit", "--master", "local[0]", kScenarios}), Refuses(1, "local[0]"));
  EXPECT_THAT(cluster_.Run({"stages", "nobody"}), Refuses(1, "no application 'nobody'"));
}

TEST_F(BadInputTest, AMissingPath) {
  cluster_.Start();
  const std::string absent = dir_ / "absent";
  EXPECT_THAT(cluster_.Run({"submit", absent}), Refuses(1, absent));
  EXPECT_THAT(cluster_.Run({"submit", "--files", absent, kScenarios}), Refuses(1, absent));
  EXPECT_THAT(cluster_.Run({"submit", Example("word_count"), absent, dir_ / "out"}),
              Refuses(1, absent));
  EXPECT_THAT(cluster_.Run({"submit", Example("word_count")}),
              Refuses(1, "Usage: word_count IN OUT"));
  EXPECT_THAT(NamesIn(dir_.path()), testing::IsEmpty());
}

TEST_F(BadInputTest, AnUnreachableMaster) {
  const ClosedPort port;
  const std::string url = "minispark://127.0.0.1:" + port.number();
  const std::string message = "Cannot reach the master at " + url;
  EXPECT_THAT(cluster_.Run({"submit", "--master", url, kScenarios, "share"}), Refuses(1, message));
  EXPECT_THAT(cluster_.Run({"worker", url}), Refuses(1, message));
  EXPECT_THAT(cluster_.Run({"cluster", "status", "--master", url}), Refuses(1, port.number()));
}

TEST_F(BadInputTest, APortInUse) {
  const ClosedPort port;
  EXPECT_THAT(cluster_.Run({"cluster", "start", "--port", port.number()}),
              AllOf(Refuses(1, port.number()), Refuses(1, "in use")));
}

TEST_F(BadInputTest, MoreCoresThanTheClusterHas) {
  cluster_.Start();
  EXPECT_THAT(cluster_.Run({"submit", "--executor-cores", "3", kScenarios, "share"}),
              Refuses(1, "cannot hold an executor of 3 cores: it has 2 workers with 2 cores"));
}

TEST_F(BadInputTest, ATaskThatSegfaults) {
  cluster_.Start(/*workers=*/2, /*cores=*/2);
  EXPECT_THAT(WithoutCrashNotice(cluster_.Run({"submit", kScenarios, "segfault"})),
              AllOf(Refuses(1, "Task 2 of stage 0 failed"), Refuses(1, "SIGSEGV")));
  EXPECT_EQ(cluster_.Output({"submit", kScenarios, "share"}), "48\n");
}

}  // namespace
}  // namespace minispark::test
