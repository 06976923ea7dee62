#include "driver/sql/analyzer/analyzer.h"

#include <gmock/gmock.h>

#include "common/columnar/sql_error.h"
#include "common/config.h"
#include "driver/sql/parser/parser.h"

namespace minispark::sql {
namespace {

using testing::ElementsAre;
namespace rel = ast::rel;

class NoTables : public RelationSource {
  std::optional<Found> Find(const ast::Name& /*name*/) override { return std::nullopt; }
  ast::Names RelationNames() override { return {}; }
  std::shared_ptr<const Table> CallFunction(const std::string& /*name*/,
                                            const Exprs& /*args*/) override {
    return nullptr;
  }
};

AnalyzedPtr Analyzed(const ast::RelationPtr& relation) {
  NoTables source;
  return Analyze(relation, source, Config());
}

AnalyzedPtr Query(const std::string& text) { return Analyzed(ParseStatement(text).query); }

// As a DataFrame call makes it.
AnalyzedPtr Step(ast::Relation::Node node, const std::vector<AnalyzedPtr>& frames) {
  std::vector<ast::RelationPtr> inputs;
  inputs.reserve(frames.size());
  for (const AnalyzedPtr& frame : frames) inputs.push_back(ast::Make(rel::Resolved{frame}));
  return Analyzed(ast::Make(std::move(node), inputs));
}

ast::ExprPtr ColumnOf(const AnalyzedPtr& frame, const std::string& name) {
  return ast::Make({.kind = ast::Expr::Kind::kColumn, .parts = {name}, .source = frame});
}

std::string ConditionOf(const std::function<void()>& action) {
  try {
    action();
  } catch (const SqlError& error) {
    return error.condition();
  }
  return "none";
}

std::string SchemaOf(const AnalyzedPtr& frame) {
  std::string text;
  for (const Attribute& column : frame->plan->output)
    text += column.name + " " + column.type.ToString() + (column.nullable ? "? " : " ");
  return text;
}

std::string Repeated(const std::string& text, int times) {
  std::string all;
  for (int i = 0; i < times; ++i) all += text;
  return all;
}

TEST(ParserTest, SplitsScriptsOnlyAtRealSemicolons) {
  const Script script = SplitScript("SELECT ';' /* ; */;; -- ;\nSELECT `;`; SELECT 'open;");
  EXPECT_THAT(script.statements, ElementsAre("SELECT ';' /* ; */", "SELECT `;`"));
  EXPECT_EQ(script.rest, "SELECT 'open;");
  EXPECT_EQ(SplitScript("SELECT 1; -- done").rest, "");
}

TEST(ParserTest, ReadsSchemasAndColumnNames) {
  EXPECT_EQ(Type::Struct(ParseSchema("map INT, b: array<long>")).ToString(),
            "struct<map:int,b:array<bigint>>");
  EXPECT_FALSE(ParseSchema("struct<a:int NOT NULL>")[0].nullable);
  EXPECT_THAT(ParseColumnName("a b.`c.d`")->parts, ElementsAre("a b", "c.d"));
  EXPECT_EQ(ConditionOf([] { ParseColumnName("a..b"); }), "INVALID_ATTRIBUTE_NAME_SYNTAX");
}

TEST(ParserTest, PutsTheCaretUnderTheCharacter) {
  const ast::Position position{std::make_shared<std::string>("a\n'é'\tb\nc"), 7};
  EXPECT_EQ(position.ToString(), "(line 2, pos 4)\n'é' b\n    ^");
}

TEST(AnalyzerTest, TakesDeepNestingAndRefusesDeeper) {
  const std::vector<std::pair<std::string, std::string>> levels = {
      {"(", ")"},
      {"abs(", ")"},
      {"- ", ""},
      {"", " + 1"},
      {"(SELECT ", ")"},
      {"* FROM (SELECT ", ")"},
      {"CASE WHEN TRUE THEN ", " END"},
      {"", " FROM (SELECT 1) UNION SELECT 1"}};
  for (const auto& [before, after] : levels) {
    const auto nested = [&](int depth) {
      return ConditionOf(
          [&] { Query("SELECT " + Repeated(before, depth) + "1" + Repeated(after, depth)); });
    };
    EXPECT_EQ(nested(1000), "none") << before << after;
    if (after.find("UNION") == std::string::npos) {
      EXPECT_EQ(nested(100'000), "FAILED_TO_PARSE_TOO_COMPLEX") << before << after;
    }
  }
  EXPECT_EQ(ConditionOf([] { ParseType(Repeated("array<", 5000) + "int" + Repeated(">", 5000)); }),
            "FAILED_TO_PARSE_TOO_COMPLEX");
}

TEST(AnalyzerTest, RefusesWhatDoublesAtEachLevel) {
  const std::string cases =
      Repeated("CASE ", 40) + "a" + Repeated(" WHEN 1 THEN 2 WHEN 2 THEN 1 END", 40);
  EXPECT_EQ(ConditionOf([&] { Query("SELECT " + cases + " FROM VALUES 1 t(a)"); }),
            "FAILED_TO_PARSE_TOO_COMPLEX");
}

TEST(AnalyzerTest, KeepsLongChainsFlat) {
  EXPECT_EQ(ParseExpression("a" + Repeated(" OR a", 50'000))->args.size(), 50'001);
  EXPECT_EQ(Query("SELECT 1" + Repeated(" UNION ALL SELECT 1", 5000))->plan->inputs.size(), 5001);
  const AnalyzedPtr row = Query("SELECT 1 a");
  AnalyzedPtr all = row;
  for (int i = 0; i < 3000; ++i) all = Step(rel::SetOperation{.all = true}, {all, row});
  EXPECT_EQ(all->plan->inputs.size(), 3001);
}

TEST(AnalyzerTest, KnowsWhatMayBeNull) {
  EXPECT_EQ(
      SchemaOf(Query("SELECT a, b, b + 1 c FROM VALUES 1 l(a) LEFT JOIN VALUES 1 r(b) ON a = b")),
      "a int b int? c int? ");
  EXPECT_EQ(SchemaOf(Query("SELECT a + 1 b, count(*) n FROM VALUES 1 t(a) GROUP BY ROLLUP(a)")),
            "b int? n bigint ");
}

TEST(AnalyzerTest, TellsTheSidesOfASelfJoinApart) {
  const AnalyzedPtr all = Query("SELECT 1 a");
  const AnalyzedPtr some = Step(rel::Filter{ParseExpression("a > 0")}, {all});
  const ast::ExprPtr equal = ast::Call("=", {ColumnOf(all, "a"), ColumnOf(some, "a")});
  const AnalyzedPtr joined = Step(rel::Join{rel::JoinType::kLeft, equal}, {all, some});
  EXPECT_EQ(ColumnsOf(*joined->plan->As<node::Join>()->condition).size(), 2);
  EXPECT_EQ(SchemaOf(Step(rel::Drop{{}, {ColumnOf(all, "a")}}, {joined})), "a int? ");
  EXPECT_EQ(ConditionOf(
                [&] { Step(rel::Select{{ColumnOf(all, "a")}}, {Step(rel::Join{}, {all, all})}); }),
            "AMBIGUOUS_COLUMN_REFERENCE");
}

TEST(AnalyzerTest, FiltersByColumnsThatWereDropped) {
  const AnalyzedPtr both = Query("VALUES (1, 2) t(a, b)");
  const AnalyzedPtr one = Step(rel::Select{{ParseExpression("a + 1 AS c")}}, {both});
  EXPECT_EQ(SchemaOf(Step(rel::Filter{ParseExpression("b > c")}, {one})), "c int ");
  EXPECT_EQ(SchemaOf(Step(rel::Sort{{ColumnOf(both, "b")}}, {one})), "c int ");
  EXPECT_EQ(ConditionOf([&] { Step(rel::Select{{ParseExpression("b")}}, {one}); }),
            "UNRESOLVED_COLUMN.WITH_SUGGESTION");
}

TEST(AnalyzerTest, UnitesByNameAtEveryLevel) {
  const std::vector<AnalyzedPtr> sides = {
      Query("SELECT 1 id, named_struct('x', 1) s"),
      Query("SELECT named_struct('y', 'a', 'x', 2L) s, 2 ID, TRUE extra")};
  EXPECT_EQ(
      SchemaOf(Step(rel::SetOperation{.all = true, .by_name = true, .allow_missing_columns = true},
                    sides)),
      "id int s struct<x:bigint,y:string>? extra boolean? ");
  EXPECT_EQ(ConditionOf([&] { Step(rel::SetOperation{.by_name = true}, sides); }),
            "NUM_COLUMNS_MISMATCH");
}

}  // namespace
}  // namespace minispark::sql
