// Clusters of several hosts, on networks that lose packets or fall apart.

#include "tests/faults/fault_test.h"
#include "tests/faults/hosts.h"

namespace minispark::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::Each;
using testing::HasSubstr;

constexpr const char* kManyRows = "2000000";
constexpr const char* kManyRowsAnswer = "2000000 1999999000000\n";

class NetworkTest : public testing::Test {
 protected:
  void SetUp() override {
    if (!Hosts::CanBeMade()) GTEST_SKIP() << "Network namespaces need root's rights.";
  }

  void TearDown() override {
    if (!hosts_) return;
    for (int host = 0; host <= workers_; ++host) hosts_->Heal(host);
    WaitUntil("all workers are there", [this] {
      return hosts_->Query({"cluster", "status"}).at("workers").size() == workers_;
    });
    EXPECT_THAT(Submit({kScenarios, "share"}).Wait(), Prints("48\n"));
  }

  void Start(int workers, int timeout_seconds = 30) {
    workers_ = workers;
    hosts_.emplace(workers + 1, timeout_seconds);
  }

  Process Submit(Command arguments) const {
    arguments.insert(arguments.begin(), "submit");
    return hosts_->Launch(arguments);
  }

  Json Tasks() const { return hosts_->Query({"tasks", "last"}); }

  // Runs a job over two workers, and cuts the link between them before the reducers read.
  Outcome RunWithTheLinkCut(Command flags) {
    Start(/*workers=*/2);
    flags.insert(flags.end(), {"--conf", "spark.network.timeout=1s", kScenarios, "reducers_held",
                               gates_.path()});
    Process job = Submit(flags);
    for (const Gate& gate : reducers_) gate.AwaitArrival();
    hosts_->Filter(1, "ip saddr " + Hosts::Ip(2) + " counter drop");
    hosts_->Filter(2, "ip saddr " + Hosts::Ip(1) + " counter drop");
    for (const Gate& gate : reducers_) gate.Open();
    Outcome outcome = job.Wait();
    EXPECT_GT(hosts_->Filtered(1) + hosts_->Filtered(2), 0);
    return outcome;
  }

  const TempDir gates_;
  const std::array<Gate, 2> reducers_ = {Gate(gates_ / "0"), Gate(gates_ / "1")};
  // Only to see that no process is left.
  const Cluster reaper_;
  std::optional<Hosts> hosts_;
  int workers_ = 0;
};

using FiveHosts = NetworkTest;

TEST_F(FiveHosts, CountWordsOverTlsWhilePacketsAreLost) {
  Start(/*workers=*/4);
  for (int host = 0; host <= 4; ++host)
    hosts_->Filter(host, "numgen random mod 100 < 2 counter drop");
  const TempDir dir;
  std::string text;
  Lines expected;
  for (int word = 0; word < 100'000; ++word) {
    absl::StrAppendFormat(&text, "w%d w%d\n", word, word / 2);
    expected.push_back(absl::StrFormat("w%d\t%d", word, word < 50'000 ? 3 : 1));
  }
  const Outcome outcome = Submit({"--conf", "spark.files.maxPartitionBytes=128k",
                                  Example("word_count"), dir.Write("in", text), dir / "out"})
                              .Wait();
  ASSERT_EQ(outcome.code, 0) << outcome;
  Lines counted = LinesOfParts(dir / "out");
  std::ranges::sort(counted);
  std::ranges::sort(expected);
  EXPECT_TRUE(counted == expected);
  EXPECT_GT(Sum(Tasks(), "shuffle_remote_bytes"), Sum(Tasks(), "shuffle_read_bytes") / 4);
  for (int host = 1; host <= 4; ++host) EXPECT_GT(hosts_->Filtered(host), 0);
  EXPECT_THAT(hosts_->Launch({"logs", "last"}).Wait().out, HasSubstr("Executor 0 is process"));
}

TEST_F(FiveHosts, RunADriverOnAWorker) {
  Start(/*workers=*/4);
  EXPECT_THAT(Submit({"--deploy-mode", "cluster", kScenarios, "every_call"}).Wait(),
              Prints("179700\n"));
  EXPECT_TRUE(hosts_->Query({"apps"}).empty());
}

using N1 = NetworkTest;

TEST_F(N1, ACutOffHostIsGivenUpAndComesBack) {
  Start(/*workers=*/4, /*timeout_seconds=*/2);
  Process job =
      Submit({"--conf", "spark.network.timeout=2s", kScenarios, "reducers_held", gates_.path()});
  reducers_[1].AwaitArrival();
  const auto [host, executor] = hosts_->Locate(reducers_[0].AwaitArrival());
  for (int other = 0; other <= 4; ++other) {
    hosts_->Filter(
        other, other == host ? "counter drop" : "ip saddr " + Hosts::Ip(host) + " counter drop");
  }
  for (const Gate& gate : reducers_) gate.Open();
  EXPECT_THAT(job.Wait(), Prints(kHeldAnswer));
  EXPECT_THAT(Column<std::string>(Tasks(), "state"),
              AllOf(Contains("lost"), Contains("fetch_failed")));
  WaitUntil("the executor has given up too", [pid = executor] { return !IsAlive(pid); });
}

using N2 = NetworkTest;

TEST_F(N2, OneEndOfACutLinkIsDoneWithout) {
  EXPECT_THAT(RunWithTheLinkCut({}), Prints(kHeldAnswer));
}

TEST_F(N2, AFailureNamesBothHosts) {
  EXPECT_THAT(RunWithTheLinkCut({"--conf", "spark.stage.maxConsecutiveAttempts=1"}),
              AllOf(Refuses(1, Hosts::Ip(1)), Refuses(1, Hosts::Ip(2))));
}

using N3 = NetworkTest;

TEST_F(N3, AResetInMidBlockCostsOnlyThatFetch) {
  Start(/*workers=*/2);
  Process job = Submit({"--conf", "spark.shuffle.compress=false", kScenarios, "reducers_held",
                        gates_.path(), kManyRows});
  reducers_[1].AwaitArrival();
  const int reader = hosts_->Locate(reducers_[0].AwaitArrival()).first;
  hosts_->Filter(reader, "ip saddr " + Hosts::Ip(3 - reader) +
                             " meta length > 1000 meta l4proto tcp numgen inc mod 1000000 == 30 "
                             "counter reject with tcp reset");
  for (const Gate& gate : reducers_) gate.Open();
  EXPECT_THAT(job.Wait(), Prints(kManyRowsAnswer));
  EXPECT_EQ(hosts_->Filtered(reader), 1);
  EXPECT_THAT(Column<int>(Tasks(), "attempt"), Each(0));
}

}  // namespace
}  // namespace minispark::test
