#include "driver/sql/optimizer/optimizer.h"

#include <gmock/gmock.h>

#include "common/config.h"
#include "driver/sql/analyzer/analyzer.h"
#include "driver/sql/optimizer/estimate.h"
#include "driver/sql/optimizer/print.h"
#include "driver/sql/parser/parser.h"
#include "driver/sql/table.h"

namespace minispark::sql {
namespace {

using testing::HasSubstr;
using testing::Not;

// A table of INT columns that has statistics and no rows.
class DescribedTable : public Table {
 public:
  // Each column holds the numbers from 1 to its own.
  DescribedTable(std::string name, double rows,
                 const std::vector<std::pair<std::string, int>>& most)
      : name_(std::move(name)), statistics_{rows} {
    for (const auto& [column, value] : most) {
      schema_.push_back({column, TypeId::kInt});
      statistics_.columns.push_back({Value::Integer(1), Value::Integer(value)});
    }
  }

  std::string Describe() const override { return name_; }
  const Schema& schema() const override { return schema_; }
  const TableStatistics& statistics() const override { return statistics_; }
  internal::NodePtr Scan(const ScanRequest& /*request*/) const override { return nullptr; }

 private:
  std::string name_;
  Schema schema_;
  TableStatistics statistics_;
};

class Tables : public RelationSource {
 public:
  Tables() {
    Add({"t", 1000, {{"a", 100}, {"b", 100}}});
    Add({"u", 1000, {{"x", 100}, {"y", 100}}});
    Add({"sales", 1e8, {{"s_item", 1000000}, {"s_shop", 10000}, {"s_amount", 50}}});
    Add({"stock", 4e6, {{"k_item", 1000000}, {"k_shop", 10000}}});
    Add({"items", 1e6, {{"i_item", 1000000}, {"i_kind", 500}}});
    Add({"shops", 1e4, {{"h_shop", 10000}, {"h_town", 100}}});
  }

  std::optional<Found> Find(const ast::Name& name) override {
    return Found{ast::Make(ast::rel::Scan{tables_.at(name.back())}), name};
  }
  ast::Names RelationNames() override { return {}; }
  TablePtr CallFunction(const std::string& /*name*/, const Exprs& /*args*/) override { return {}; }

 private:
  void Add(const DescribedTable& table) {
    tables_[table.Describe()] = std::make_shared<DescribedTable>(table);
  }

  std::map<std::string, TablePtr> tables_;
};

PlanPtr Optimized(const std::string& query) {
  Tables tables;
  const Config config;
  return Optimize(Analyze(ParseStatement(query).query, tables, config)->plan, config);
}

// It starts with a line feed, as the raw strings that it is compared with do.
std::string PlanOf(const std::string& query) { return "\n" + PrintPlan(Optimized(query)); }

double RowsOf(const std::string& query) { return Estimator().Of(Optimized(query)).rows; }

TEST(OptimizerTest, FoldsConstantsAndSimplifiesLogic) {
  EXPECT_EQ(PlanOf("SELECT a FROM t WHERE NOT (1 + 2 >= a OR false) AND (a = 5L OR a = 6L)"), R"(
Filter ((a > 3) AND (a IN (5, 6)))
  Scan t [a]
)");
  EXPECT_EQ(PlanOf("SELECT a FROM t JOIN u ON a = x WHERE b = NULL"), "\nValues 0 rows [a]\n");
}

TEST(OptimizerTest, MergesLimitsAndKeepsThemNextToTheirSort) {
  EXPECT_EQ(
      PlanOf("SELECT a + 1 FROM (SELECT a FROM t ORDER BY b LIMIT 9 OFFSET 1) LIMIT 20 OFFSET 2"),
      R"(
Project [(a + 1)]
  Project [a]
    Limit 7 offset 3
      Sort [b]
        Scan t [a, b]
)");
}

TEST(OptimizerTest, MakesAnOuterJoinInnerAndInfersAcrossItsKeys) {
  EXPECT_EQ(PlanOf("SELECT a, x FROM t LEFT JOIN u ON a = x WHERE x < 5"), R"(
Join inner (a = x)
  Filter (a < 5)
    Scan t [a]
  Filter (x < 5)
    Scan u [x]
)");
}

TEST(OptimizerTest, FindsTheKeyAndTheFiltersWithinAnOr) {
  EXPECT_EQ(
      PlanOf("SELECT * FROM t, u WHERE a = x AND b = 1 AND y = 2 OR a = x AND b = 3 AND y = 4"), R"(
Join inner ((a = x) AND (((b = 1) AND (y = 2)) OR ((b = 3) AND (y = 4))))
  Filter (b IN (1, 3))
    Scan t [a, b]
  Filter (y IN (2, 4))
    Scan u [x, y]
)");
}

TEST(OptimizerTest, PushesFiltersThroughUnionsAndGroupsButNotPastRandomValues) {
  EXPECT_EQ(PlanOf("SELECT a FROM (SELECT a FROM t UNION ALL SELECT x FROM u) GROUP BY a "
                   "HAVING a > 7"),
            R"(
Aggregate [a] []
  Union
    Filter (a > 7)
      Scan t [a]
    Filter (x > 7)
      Scan u [x]
)");
  EXPECT_THAT(PlanOf("SELECT * FROM (SELECT a, rand(1) FROM t) WHERE a > 7"),
              testing::StartsWith("\nFilter (a > 7)\n  Project"));
}

TEST(OptimizerTest, JoinsACorrelatedAggregateByItsKeys) {
  EXPECT_EQ(PlanOf("SELECT a FROM t WHERE b < (SELECT max(y) FROM u WHERE x = a)"), R"(
Project [a]
  Join inner ((a = x) AND (b < max(y)))
    Scan t [a, b]
    Aggregate [x] [max(y)]
      Scan u [x, y]
)");
}

TEST(OptimizerTest, SharesPlansAndSubqueriesAndPrunesThem) {
  EXPECT_EQ(
      PlanOf("WITH g AS (SELECT a, min(b) lo, max(b) hi FROM t GROUP BY a) "
             "SELECT a FROM g WHERE a > (SELECT sum(hi) FROM g) OR hi = (SELECT sum(hi) FROM g)"),
      R"(
Project [a]
  Filter ((cast(a as bigint) > scalar_subquery()) OR (cast(hi as bigint) = scalar_subquery()))
    Subquery
      Aggregate [] [sum(hi)]
        Shared [hi]
          Aggregate [a] [max(b)]
            Scan t [a, b]
    Subquery as above
    Shared [a, hi]
)");
}

TEST(OptimizerTest, ComputesAnAverageFromTheSum) {
  EXPECT_THAT(PlanOf("SELECT sum(d), avg(d) FROM (SELECT CAST(a AS DECIMAL(12, 2)) d FROM t)"),
              HasSubstr("Aggregate [] [sum(d), count(d)]"));
}

TEST(OptimizerTest, AggregatesBeforeAJoinOnlyIfThatKeepsMostRows) {
  const std::string query =
      "SELECT i_item, count(s_amount) FROM items LEFT JOIN sales ON i_item = s_item ";
  EXPECT_THAT(PlanOf(query + "GROUP BY 1"), HasSubstr("Aggregate [s_item] [count(s_amount)]"));
  EXPECT_THAT(PlanOf(query + "WHERE i_kind = 1 GROUP BY 1"), Not(HasSubstr("Aggregate [s_item]")));
}

TEST(JoinOrderTest, JoinsTheSelectiveTableBeforeAHugeSemiJoin) {
  EXPECT_EQ(
      PlanOf("SELECT count(*) FROM shops, items, stock WHERE h_shop = k_shop AND i_item = k_item "
             "AND EXISTS (SELECT * FROM sales WHERE s_shop = k_shop AND s_item <> k_item) AND "
             "i_kind = 1"),
      R"(
Aggregate [] [count(*)]
  Project []
    Join inner (h_shop = k_shop)
      Scan shops [h_shop]
      Project [k_shop]
        Join semi ((s_shop = k_shop) AND (NOT (s_item = k_item)))
          Project [k_item, k_shop]
            Join inner (i_item = k_item)
              Project [i_item]
                Filter (i_kind = 1)
                  Scan items [i_item, i_kind]
              Scan stock [k_item, k_shop]
          Scan sales [s_item, s_shop]
)");
}

TEST(JoinOrderTest, OrdersManyTablesWithoutACrossProduct) {
  std::string tables = "t t0";
  std::string conditions = "true";
  for (int i = 1; i < 22; ++i) {
    tables += ", t t" + std::to_string(i);
    conditions +=
        " AND t" + std::to_string(i * 5 % 22) + ".a = t" + std::to_string((i - 1) * 5 % 22) + ".b";
  }
  EXPECT_THAT(PlanOf("SELECT 1 FROM " + tables + " WHERE " + conditions),
              Not(HasSubstr("Join inner\n")));
}

TEST(OptimizerTest, PlansManySubqueriesThatEachNeedTheOuterValues) {
  std::string sum = "0";
  for (int i = 0; i < 40; ++i)
    sum += " + (SELECT count(*) FROM u WHERE x < a + " + std::to_string(i) + ")";
  EXPECT_THAT(PlanOf("SELECT " + sum + " FROM t"), Not(HasSubstr("Subquery")));
}

TEST(EstimateTest, KnowsRangesAndCompositeKeys) {
  EXPECT_NEAR(RowsOf("SELECT * FROM t WHERE a BETWEEN 11 AND 30"), 200, 1);
  EXPECT_NEAR(RowsOf("SELECT a FROM t GROUP BY a"), 100, 1);
  EXPECT_NEAR(RowsOf("SELECT * FROM sales JOIN items ON s_item = i_item WHERE i_kind = 1"), 2e5, 1);
  EXPECT_NEAR(RowsOf("SELECT * FROM sales JOIN stock ON s_item = k_item AND s_shop = k_shop"), 1e8,
              1);
}

}  // namespace
}  // namespace minispark::sql
