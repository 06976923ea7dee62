#include <minispark/sql.h>

#include <filesystem>
#include <future>

#include "driver/runtime.h"
#include "tests/api/fixture.h"

namespace minispark::sql {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

class FilesTest : public testing::Test {
 protected:
  DataFrame Read() const { return session.Read().Parquet(path); }
  int64_t Sum() const {
    return static_cast<int64_t>(Read().Select(SqlExpr("sum(id)")).Collect()[0][0].integer());
  }

  const test::TempDir dir;
  const test::TempDir warehouse;
  const std::string path = dir / "out";
  const Session session{test::sc(), {{"spark.sql.warehouse.dir", warehouse.path()}}};
};

TEST_F(FilesTest, SaveModesDecideWhatHappensToOldRows) {
  session.Range(3).Write().Parquet(path);
  EXPECT_THAT([&] { session.Range(3).Write().Parquet(path); },
              ThrowsMessage<Error>(HasSubstr("PATH_ALREADY_EXISTS")));
  session.Range(2).Write().Mode("append").Parquet(path);
  session.Range(9).Write().Mode("ignore").Parquet(path);
  EXPECT_EQ(Read().Count(), 5);
  session.Range(0).Write().Mode("overwrite").Parquet(path);
  EXPECT_EQ(Read().Count(), 0);
  EXPECT_THAT(test::NamesIn(dir.path()), ElementsAre("out"));
}

TEST_F(FilesTest, DynamicOverwriteKeepsOtherPartitions) {
  session.Sql("SELECT id, id % 2 AS odd FROM range(4)").Write().PartitionBy({"odd"}).Parquet(path);
  session.Sql("SELECT 100L AS id, 1 AS odd")
      .Write()
      .Mode("overwrite")
      .Option("partitionOverwriteMode", "dynamic")
      .PartitionBy({"odd"})
      .Parquet(path);
  EXPECT_EQ(Sum(), 0 + 2 + 100);
  EXPECT_THAT(test::NamesIn(path), ElementsAre("_SUCCESS", "odd=0", "odd=1"));
}

TEST_F(FilesTest, MaxRecordsPerFileStartsNewFiles) {
  session.Range(0, 5, 1, 1).Write().Option("maxRecordsPerFile", "2").Csv(path);
  EXPECT_THAT(test::NamesIn(path), testing::SizeIs(1 + 3));
  EXPECT_THAT(test::LinesOfParts(path), ElementsAre("0", "1", "2", "3", "4"));
}

TEST_F(FilesTest, O3OverwritesWhatTheQueryReads) {
  session.Range(10).Write().Parquet(path);
  Read().Select(SqlExpr("id * 2 AS id")).Write().Mode("overwrite").Parquet(path);
  EXPECT_EQ(Sum(), 90);
}

TEST_F(FilesTest, O4FailedOverwriteKeepsTheOldRows) {
  session.Range(10).Write().Parquet(path);
  const DataFrame failing = session.Sql("SELECT 1 / (id - 90000) AS id FROM range(0, 99999, 1, 4)");
  EXPECT_THAT([&] { failing.Write().Mode("overwrite").Parquet(path); },
              ThrowsMessage<Error>(HasSubstr("DIVIDE_BY_ZERO")));
  EXPECT_EQ(Sum(), 45);
  EXPECT_TRUE(std::filesystem::exists(path + "/_SUCCESS"));
}

TEST_F(FilesTest, O6JobsAppendAtOnce) {
  constexpr int kJobs = 6;
  std::vector<std::future<void>> jobs(kJobs);
  for (std::future<void>& job : jobs) {
    job = std::async(std::launch::async, [&] {
      const DataFrame rows = session.Sql("SELECT id, id % 3 AS k FROM range(100)");
      rows.Write().Mode("append").PartitionBy({"k"}).Parquet(path);
    });
  }
  for (std::future<void>& job : jobs) job.get();
  EXPECT_EQ(Sum(), kJobs * 4950);
  EXPECT_THAT(test::NamesIn(dir.path()), ElementsAre("out"));
}

TEST_F(FilesTest, OverwritingOnePartitionKeepsWhatIsAppendedToAnotherMeanwhile) {
  constexpr int kRounds = 15;
  session.Sql("CREATE TABLE t (n INT, k INT) PARTITIONED BY (k)");
  std::future<void> appends = std::async(std::launch::async, [&] {
    for (int i = 0; i < kRounds; ++i) session.Sql("INSERT INTO t VALUES (1, 2)");
  });
  for (int i = 0; i < kRounds; ++i) session.Sql("INSERT OVERWRITE t PARTITION (k = 1) VALUES (1)");
  appends.get();
  EXPECT_THAT(session.Sql("SELECT count(*) FROM t GROUP BY k ORDER BY k").Collect<int>(),
              ElementsAre(1, kRounds));
}

TEST_F(FilesTest, MissingFileIsSkippedOnlyOnRequest) {
  session.Range(0, 4, 1, 2).Write().Parquet(path);
  const DataFrame strict = Read();
  const DataFrame lenient = session.Read().Option("ignoreMissingFiles", "true").Parquet(path);
  const std::string name = test::NamesIn(path).back();
  std::filesystem::remove(path + "/" + name);
  EXPECT_THAT([&] { strict.Collect(); }, ThrowsMessage<Error>(HasSubstr(name)));
  EXPECT_THAT(lenient.Collect<int>(), ElementsAre(0, 1));
}

TEST_F(FilesTest, QueriesLeaveNoAccumulatorBehind) {
  internal::SharedVariables& variables = internal::Runtime::Active()->shared_variables();
  const size_t before = variables.accumulator_count();
  session.Range(3).Write().Parquet(path);
  EXPECT_EQ(Sum(), 3);
  EXPECT_THROW(session.Sql("SELECT 1 DIV id FROM range(3)").Collect(), SqlError);
  EXPECT_EQ(variables.accumulator_count(), before);
}

TEST_F(FilesTest, DamagedPageFailsUnlessStatisticsSkipIt) {
  session.Range(0, 1000, 1, 1).Write().Option("compression", "none").Parquet(path);
  const std::string name = "out/" + test::NamesIn(path).back();
  std::string bytes = test::Contents(dir / name);
  bytes[500] ^= 1;
  dir.Write(name, bytes);
  EXPECT_THAT([&] { Sum(); }, ThrowsMessage<Error>(AllOf(HasSubstr(name), HasSubstr("checksum"))));
  EXPECT_EQ(Read().Filter("id > 999").Count(), 0);
}

}  // namespace
}  // namespace minispark::sql
