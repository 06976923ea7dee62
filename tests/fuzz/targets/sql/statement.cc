// SQL text, as a statement and as a script.

#include "driver/sql/parser/parser.h"
#include "tests/fuzz/target.h"

namespace minispark::test {
namespace {

std::vector<std::string> Seeds() {
  return {
      R"(WITH t(a) AS (VALUES 1, -2L) SELECT /*+ BROADCAST(u) */ DISTINCT t.*, `b``c` x -- note
         FROM t LEFT JOIN u USING (a) WHERE a NOT IN (SELECT 1.5e3) ORDER BY 1 DESC LIMIT 3;)",
      R"(SELECT 'a\n\u00e9''', r"\d", X'1f', DATE '2024-01-31' + INTERVAL '1 02' DAY TO HOUR,
         INTERVAL '2 weeks 1.5 seconds', 12.50BD::array<struct<a: map<int, decimal(9, 2)>>>)",
      R"(SELECT sum(a) FILTER (WHERE b) OVER (PARTITION BY c ROWS 1 PRECEDING), f((x, y) -> x[y].z),
         CASE a WHEN 1 THEN trim(BOTH 'x' FROM s) END FROM t GROUP BY CUBE(a, (b, c)), ROLLUP(d))",
      R"(TABLE a UNION ALL SELECT * EXCEPT (k) FROM t TABLESAMPLE (5 PERCENT) LATERAL VIEW
         explode(m) e AS k, v PIVOT (max(v) FOR k IN (1 one)) UNPIVOT (v FOR k IN (one)))",
      "CREATE TABLE IF NOT EXISTS d.t (a INT NOT NULL) USING csv OPTIONS (sep ';') LOCATION '/t'",
      "INSERT OVERWRITE t PARTITION (day = 1) (a, b) SELECT * FROM IDENTIFIER('d.`u`')",
      "SET `a b` = c;"};
}

void Decode(std::string_view input) {
  for (const std::string& statement : sql::SplitScript(input).statements)
    Require(sql::SplitScript(statement).rest == statement, "a statement is not split again");
  sql::ParseStatement(input);
}

const bool kAdded = AddFuzzTarget("statement", {Seeds, Decode});

}  // namespace
}  // namespace minispark::test
