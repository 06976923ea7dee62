#include <minispark/sql.h>

#include <future>

#include "executor/sql/display.h"
#include "tests/api/fixture.h"
#include "tests/support/matchers.h"

namespace minispark::sql {
namespace {

using test::ErrorOf;
using test::sc;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

struct Sale {
  std::string shop;
  int year = 0;
  std::optional<int64_t> cents;
};

struct Everything {
  bool operator==(const Everything&) const = default;

  bool flag = false;
  int8_t tiny = 0;
  float real = 0;
  std::vector<std::optional<std::string>> texts;
  std::map<int, double> weights;
  std::optional<std::pair<int16_t, std::string>> pair;
};

// "a,1 b,2"
std::string Rows(const DataFrame& frame) {
  const Schema schema = frame.Schema();
  std::string text;
  for (const Row& row : frame.Collect()) {
    for (size_t at = 0; at < row.size(); ++at) {
      text += (at > 0 ? "," : text.empty() ? "" : " ") + Display(row[at], schema[at].type);
    }
  }
  return text;
}

std::string SortedRows(const DataFrame& frame) { return Rows(frame.OrderBy(frame.ColumnNames())); }

class DataFrameTest : public testing::Test {
 protected:
  Session NewSession() const { return Session(sc(), {{"spark.sql.warehouse.dir", dir / "w"}}); }

  const test::TempDir dir;
  const Session spark = NewSession();
  const DataFrame sales = spark.CreateDataFrame<Sale>(
      {{"a", 2023, 10}, {"a", 2024, 30}, {"b", 2024, 5}, {"b", 2024, std::nullopt}},
      {"shop", "year", "cents"});
};

TEST_F(DataFrameTest, NamesAndComputesColumns) {
  const DataFrame frame = sales.Filter(Col("cents").Between(6, 30) && Col("shop") != "b")
                              .WithColumn("cents", -Col("cents") % 7)
                              .WithColumnRenamed("shop", "store")
                              .Drop("year", "absent")
                              .Select("*", Col("cents") + 1, SqlExpr("upper(store) AS big"));
  EXPECT_THAT(frame.ColumnNames(), ElementsAre("store", "cents", "(cents + 1)", "big"));
  EXPECT_EQ(Rows(frame), "a,-3,-2,A a,-2,-1,A");
  EXPECT_EQ(Rows(sales.Limit(1).Select(Col("shop").TryCast("int"), Col("year").Cast("double"),
                                       Call("array", 7, 8)[1], Lit(std::nullopt))),
            "NULL,2023.0,8,NULL");
}

TEST_F(DataFrameTest, ChecksNamesAtOnceAndRunsNothing) {
  EXPECT_THAT(ErrorOf([&] { sales.Select("cent"); }), HasSubstr("[UNRESOLVED_COLUMN"));
  const DataFrame failing = sales.Select(Col("year") / 0);
  EXPECT_THAT(ErrorOf([&] { failing.Collect(); }), HasSubstr("[DIVIDE_BY_ZERO]"));
  EXPECT_THAT(ErrorOf([] { Col("a").Otherwise(1); }), HasSubstr("must follow When"));
}

TEST_F(DataFrameTest, Joins) {
  const DataFrame shops = spark.Sql("VALUES ('a', 'Pune'), ('c', 'Goa')").ToDF({"shop", "city"});
  const DataFrame late = sales.Filter("cents = 30 OR cents = 5").Select("shop", "cents");
  EXPECT_EQ(SortedRows(late.Join(shops, "shop")), "a,30,Pune");
  EXPECT_EQ(SortedRows(late.Join(shops, {"shop"}, JoinKind::kFull)),
            "a,30,Pune b,5,NULL c,NULL,Goa");
  EXPECT_EQ(Rows(late.Join(shops, late["shop"] == shops["shop"], JoinKind::kAnti)), "b,5");
  EXPECT_EQ(late.CrossJoin(shops).Count(), 4);
  EXPECT_EQ(Rows(late.As("x").Join(late.As("y"), Col("x.cents") < Col("y.cents"))), "b,5,a,30");
  EXPECT_THAT(late.Join(shops.Hint("merge"), "shop").ExplainString(), HasSubstr("erge"));
}

TEST_F(DataFrameTest, GroupsAndPivots) {
  EXPECT_EQ(SortedRows(sales.GroupBy("shop").Agg(Sum("cents").As("s"), Count("*").As("n"),
                                                 Count("year").Distinct().As("years"))),
            "a,40,2,2 b,5,2,1");
  EXPECT_EQ(SortedRows(sales.Rollup("shop").Count()), "NULL,4 a,2 b,2");
  EXPECT_EQ(sales.Cube("shop", "year").Count().Count(), 8);
  EXPECT_EQ(SortedRows(sales.GroupBy((Col("year") % 2).As("odd")).Count()), "0,3 1,1");
  EXPECT_EQ(Rows(sales.Agg(Max("cents").Filter(Col("shop") == "b"))), "5");
  const DataFrame wide = sales.GroupBy("shop").Pivot("year").Agg(Sum("cents"));
  EXPECT_THAT(wide.ColumnNames(), ElementsAre("shop", "2023", "2024"));
  EXPECT_EQ(SortedRows(wide), "a,10,30 b,NULL,5");
  EXPECT_EQ(SortedRows(wide.Unpivot({"shop"}, {}, "year", "cents")),
            "a,2023,10 a,2024,30 b,2023,NULL b,2024,5");
}

TEST_F(DataFrameTest, WindowsSortsAndGenerators) {
  const Window by_shop = Window().PartitionBy("shop").OrderBy(Col("cents").Desc());
  EXPECT_EQ(SortedRows(sales.Select(
                "shop", RowNumber().Over(by_shop).As("n"), Lag("cents").Over(by_shop).As("lag"),
                Sum("cents").Over(by_shop.RowsBetween(Window::kCurrentRow, 1)).As("sum"))),
            "a,1,NULL,40 a,2,30,10 b,1,NULL,5 b,2,5,NULL");
  const Window rising = Window().OrderBy(Col("cents").Asc().NullsLast());
  EXPECT_EQ(SortedRows(sales.Select("cents", Lead("cents").Over(rising).As("next"),
                                    Avg("cents").Over(rising.RangeBetween(-5, 0)).As("mean"))),
            "NULL,NULL,NULL 5,10,5.0 10,30,7.5 30,NULL,30.0");
  EXPECT_EQ(
      Rows(sales.OrderBy(Col("cents").Desc().NullsFirst()).Select("cents").Offset(1).Limit(2)),
      "30 10");
  EXPECT_EQ(Rows(spark.Range(1).Select(Call("posexplode", Call("array", 7, 8)).As({"at", "n"}))),
            "0,7 1,8");
}

TEST_F(DataFrameTest, SetOperations) {
  const DataFrame years = sales.Select("year");
  const DataFrame one = years.Distinct().Filter("year = 2024");
  EXPECT_EQ(years.Union(one).Count(), 5);
  EXPECT_EQ(Rows(years.Intersect(one)), "2024");
  EXPECT_EQ(Rows(years.Except(one)), "2023");
  EXPECT_EQ(SortedRows(years.ExceptAll(one)), "2023 2024 2024");
  EXPECT_EQ(years.IntersectAll(years).Count(), 4);
  EXPECT_EQ(SortedRows(one.UnionByName(spark.Range(1), true)), "NULL,0 2024,NULL");
  EXPECT_EQ(sales.DropDuplicates({"shop", "year"}).Count(), 3);
}

TEST_F(DataFrameTest, ConvertsEveryKindOfField) {
  const std::vector<Everything> rows = {
      {}, {true, -3, 0.5, {"a text too long to be inline", std::nullopt}, {{1, 2.5}}, {{4, "x"}}}};
  const DataFrame frame = spark.CreateDataFrame(sc().Parallelize(rows, 2));
  EXPECT_EQ(Type::Struct(frame.Schema()).ToString(),
            "struct<_1:boolean,_2:tinyint,_3:float,_4:array<string>,_5:map<int,double>,"
            "_6:struct<_1:smallint,_2:string>>");
  EXPECT_TRUE(frame.Collect<Everything>() == rows);
  EXPECT_TRUE(frame.ToRdd<Everything>().Collect() == rows);
}

TEST_F(DataFrameTest, RefusesRowsThatDoNotFitTheirStruct) {
  EXPECT_THAT(sales.Select("year").Limit(1).Collect<int64_t>(), ElementsAre(2023));
  EXPECT_THAT(ErrorOf([&] { sales.Collect<int64_t>(); }), HasSubstr("FIELD_NUMBER_MISMATCH"));
  EXPECT_THAT(ErrorOf([&] { sales.Select("cents").Collect<int64_t>(); }), HasSubstr("optional"));
  EXPECT_THAT(ErrorOf([&] { sales.Select("shop").Collect<int64_t>(); }), HasSubstr("BIGINT"));
}

TEST_F(DataFrameTest, RepartitionsAndCoalesces) {
  const DataFrame spread = spark.Range(100).Repartition(5, "id");
  EXPECT_EQ(spread.ToRdd<int64_t>().NumPartitions(), 5);
  EXPECT_EQ(spread.Coalesce(2).ToRdd<int64_t>().NumPartitions(), 2);
  EXPECT_EQ(spread.ToRdd<int64_t>().Sum(), 4950);
}

TEST_F(DataFrameTest, ACacheComputesEachRowOnce) {
  const auto computed = sc().Accumulator();
  const auto numbers = sc().Range(5000).Map([computed](int64_t n) {
    computed += 1;
    return n;
  });
  const DataFrame frame = spark.CreateDataFrame(numbers, {"n"}).As("t");
  const Column before_caching = frame["n"];
  frame.Cache();
  EXPECT_EQ(computed.Value(), 0);
  EXPECT_EQ(frame.Filter(before_caching >= 10 && Col("t.n") < 20).Count(), 10);
  EXPECT_EQ(frame.Join(frame, "n").Count(), 5000);
  EXPECT_EQ(computed.Value(), 5000);
  EXPECT_EQ(frame.Unpersist().Count(), 5000);
  EXPECT_EQ(computed.Value(), 10000);
}

TEST_F(DataFrameTest, ShowsAsSparkDoes) {
  const DataFrame frame = spark.Sql(
      "VALUES (1, 'a label longer than twenty characters'), (2, :wide), (3, NULL) AS t(id, label)",
      {{"wide", "日本語\ttab"}});
  EXPECT_EQ(frame.ShowString(), R"(+---+--------------------+
| id|               label|
+---+--------------------+
|  1|a label longer th...|
|  2|         日本語\ttab|
|  3|                NULL|
+---+--------------------+
)");
  EXPECT_EQ(frame.Select("id").ShowString(1, 0),
            "+---+\n|id |\n+---+\n|1  |\n+---+\nonly showing top 1 row");
}

TEST_F(DataFrameTest, ExplainsWhatRan) {
  const DataFrame frame = spark.Range(4321).Filter("id % 2 = 0");
  EXPECT_THAT(frame.ExplainString(), Not(HasSubstr("2161")));
  frame.Collect();
  EXPECT_THAT(frame.ExplainString(), HasSubstr("2161"));
}

TEST_F(DataFrameTest, WritesAndReadsFilesAndTables) {
  sales.Write().Option("header", "true").PartitionBy({"year"}).Csv(dir / "csv");
  const DataFrame read =
      spark.Read().Option("HEADER", "true").Schema("shop STRING, cents INT").Csv(dir / "csv");
  EXPECT_EQ(SortedRows(read), "a,10,2023 a,30,2024 b,NULL,2024 b,5,2024");
  EXPECT_THAT(ErrorOf([&] { sales.Write().Csv(dir / "csv"); }), HasSubstr("PATH_ALREADY_EXISTS"));

  sales.Write().Mode("append").SaveAsTable("sales");
  read.Write().Mode("append").SaveAsTable("sales");
  sales.Write().Mode("ignore").SaveAsTable("sales");
  EXPECT_EQ(Rows(spark.Table("sales").Agg(Sum("cents"))), "90");
  spark.Table("sales").Limit(1).Write().Mode("overwrite").SaveAsTable("default.sales");
  EXPECT_EQ(spark.Table("sales").Count(), 1);
}

TEST_F(DataFrameTest, SessionsShareOnlyTheCatalogAndGlobalViews) {
  const Session other = NewSession();
  sales.CreateOrReplaceTempView("mine");
  spark.SetConf("spark.sql.ansi.enabled", "false");
  spark.Sql("CREATE GLOBAL TEMP VIEW ours AS SELECT 1");
  spark.Sql("CREATE TABLE t AS SELECT * FROM mine");
  EXPECT_THAT(ErrorOf([&] { other.Table("mine"); }), HasSubstr("TABLE_OR_VIEW_NOT_FOUND"));
  EXPECT_EQ(other.Conf("spark.sql.ansi.enabled"), "true");
  EXPECT_EQ(other.Table("global_temp.ours").Count(), 1);
  other.Sql("CACHE TABLE t");
  spark.Sql("INSERT INTO t SELECT * FROM mine");
  EXPECT_EQ(other.Table("t").Count(), 8);
}

TEST_F(DataFrameTest, ThreadsShareASession) {
  spark.Sql("CREATE TABLE t (n INT)");
  std::vector<std::future<void>> writers;
  for (const int n : {1, 2, 3, 4}) {
    writers.push_back(std::async(
        std::launch::async, [this, n] { spark.Sql("INSERT INTO t VALUES (:n)", {{"n", n}}); }));
  }
  for (std::future<void>& writer : writers) writer.get();
  EXPECT_EQ(SortedRows(spark.Table("t")), "1 2 3 4");
}

TEST_F(DataFrameTest, ReadsAWarehouseOfVersion1) {
  const Session old(
      sc(), {{"spark.sql.warehouse.dir", MINISPARK_SOURCE_DIR "/tests/sql/data/warehouse_v1"}});
  EXPECT_EQ(Rows(old.Table("shop.orders")), "9.50,[new],2024 0.25,NULL,2024");
  EXPECT_EQ(Rows(old.Table("revenue").Select("amount")), "9.75");
}

TEST_F(DataFrameTest, NamesACatalogFileThatItCannotRead) {
  const std::string newer = dir.Write("w/.catalog/default/a.entry", "minispark catalog 2\n{}");
  const std::string cut = dir.Write("w/.catalog/default/b.entry", "minispark catalog 1\n{\"ki");
  EXPECT_THAT(ErrorOf([&] { spark.Table("a"); }), HasSubstr(newer + ": it is not of version 1"));
  EXPECT_THAT(ErrorOf([&] { spark.Table("b"); }), HasSubstr(cut));
}

}  // namespace
}  // namespace minispark::sql
