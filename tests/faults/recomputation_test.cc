// What is made again when it is lost must fit what was read of it before.

#include "tests/faults/probing_test.h"

namespace minispark::test {
namespace {

using testing::Contains;
using testing::Each;
using testing::Gt;
using testing::HasSubstr;
using testing::Not;

constexpr const char* kRolledBack = "came out differently";

class RemakeTest : public ProbingTest {
 protected:
  RemakeTest() { cluster_.Start(); }

  // Kills the worker of the held reducer, once the stage's other three are done.
  Outcome LoseAWorkerLate(Process&& job, int stage) const {
    const int executor = gate_.AwaitArrival();
    WaitUntil("the other reducers are done", [&] {
      return std::ranges::count(Column<std::string>(cluster_.Tasks(stage), "state"), "succeeded") ==
             3;
    });
    cluster_.KillWorkerOf(executor);
    Outcome outcome = job.Wait();
    EXPECT_THAT(Column<int>(cluster_.Tasks(stage - 1), "attempt"), Contains(Gt(0)));
    return outcome;
  }

  // While the driver is at the gate.
  Outcome LoseTheShuffle(Process&& job) const {
    return InspectAtTheEnd(std::move(job), [this] {
      const Lines files = ScratchFiles("shuffle-1");
      EXPECT_EQ(files.size(), 4);
      for (const std::string& file : files) std::filesystem::remove(file);
    });
  }
};

using S4 = RemakeTest;

TEST_F(S4, RowsAreDealtOutTheSameWayAgain) {
  EXPECT_THAT(LoseAWorkerLate(Submit({"round_robin", gates_.path(), "given"}), 3),
              Prints("10000 10000\n"));
  EXPECT_THAT(Logs(), Not(HasSubstr(kRolledBack)));
}

TEST_F(S4, LaterStagesStartOverIfTheOrderIsRandom) {
  EXPECT_THAT(LoseAWorkerLate(Submit({"round_robin", gates_.path(), "random"}), 3),
              Prints("10000 10000\n"));
  EXPECT_THAT(Logs(), HasSubstr(kRolledBack));
}

using S5 = RemakeTest;

TEST_F(S5, CollectedRowsAndTheirAccumulatorNeverMixWithTheRemake) {
  EXPECT_THAT(LoseAWorkerLate(Submit({"random_keys", gates_.path()}), 2),
              Prints("10000 10000\n10000\n"));
  EXPECT_THAT(Logs(), HasSubstr(kRolledBack));
}

TEST_F(S5, PartsThatWereCommittedAreWrittenAgain) {
  EXPECT_THAT(LoseAWorkerLate(Submit({"random_keys", gates_.path(), dir_ / "out"}), 2),
              Prints("10000\n"));
  ExpectNumbers(dir_ / "out", 10'000);
  EXPECT_THAT(Logs(), HasSubstr(kRolledBack));
}

TEST_F(S5, AnIteratorThatHasDeliveredRowsAdvisesACheckpoint) {
  EXPECT_THAT(LoseTheShuffle(Submit({"iterate_random_keys", gates_.path(), "plain"})),
              Refuses(1, "Checkpoint an RDD whose rows are random"));
}

TEST_F(S5, SoItDoesIfAnotherActionCausedTheRemake) {
  EXPECT_THAT(LoseTheShuffle(Submit({"iterate_random_keys", gates_.path(), "interrupted"})),
              Refuses(1, "ToLocalIterator has read part of an RDD that came out differently"));
}

TEST_F(S5, ACheckpointIsTheRemedy) {
  EXPECT_THAT(LoseTheShuffle(Submit({"iterate_random_keys", gates_.path(), "checkpointed"},
                                    {"spark.checkpoint.dir=" + dir_.path()})),
              Prints("10000 10000\n"));
}

TEST_F(S5, IndexesFromAnEarlierCountAreNotUsed) {
  const Outcome outcome = LoseTheShuffle(Submit({"index_random_keys", gates_.path()}));
  EXPECT_EQ(outcome.code, 1);
  EXPECT_EQ(outcome.out, "10000 10000\n");
  EXPECT_THAT(outcome.err, HasSubstr("Checkpoint an RDD whose rows are random"));
}

using S11 = ProbingTest;

TEST_F(S11, TasksFollowTheCacheAndOnlyLostPartitionsAreComputedAgain) {
  cluster_.Start();
  Process job = Submit({"cache", gates_.path()}, {"spark.locality.wait=1h"});
  gate_.AwaitArrival();
  const std::vector<int> holders = Column<int>(cluster_.Tasks(0), "executor");
  cluster_.KillExecutor(holders.at(0));
  gate_.Open();
  const Outcome outcome = job.Wait();

  EXPECT_EQ(Column<int>(cluster_.Tasks(1), "executor"), holders);
  EXPECT_THAT(Column<int>(cluster_.Tasks(1), "cache_memory_bytes"), Each(Gt(0)));
  EXPECT_THAT(outcome, Prints("sum 496, computed 32\nsum 496, computed 0\nsum 496, computed " +
                              std::to_string(std::ranges::count(holders, holders[0])) + "\n"));
}

TEST_F(S11, ABroadcastSurvivesTheOnlyWorkerThatHeldItsPieces) {
  cluster_.Start(/*workers=*/4);
  Process job = Submit({"broadcast", "40", gates_.path()});
  cluster_.KillWorkerOf(gate_.AwaitArrival());
  gate_.Open();
  EXPECT_THAT(job.Wait(), Prints("8\n"));
  EXPECT_GT(Sum(cluster_.Tasks(1), "broadcast_driver_bytes"), 0);
}

}  // namespace
}  // namespace minispark::test
