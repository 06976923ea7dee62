// bench_frames DATA RUNS CASE: times one of the SQL cases as the C++ DataFrame API spells it. It
// prints the seconds and the answer, a line for each value, or nothing if it lacks the case.

#include <minispark/sql.h>

#include <chrono>

#include "executor/sql/display.h"

namespace minispark::sql {
namespace {

std::map<std::string, DataFrame> Cases(const DataFrame& events, const DataFrame& users) {
  const Column rows = Count(Lit(1));
  const auto grouped = [&](const char* key) {
    return events.GroupBy(key)
        .Agg(rows.As("n"), Sum("amount").As("s"))
        .Agg(rows, Max("n"), Sum("s"));
  };
  const auto computed = [&](const Column& value) {
    return events.Select(value.As("v")).Agg(Count("v"), Min("v"), Max("v"));
  };
  const Window latest = Window().PartitionBy("many").OrderBy(Col("moment").Desc(), "id");
  return {
      {"Numbers: price * price + price", computed(Col("price") * Col("price") + Col("price"))},
      {"Strings: upper(intl)", computed(Call("upper", "intl"))},
      {"Filters: name LIKE 't_a%9'", events.Filter(Col("name").Like("t_a%9")).Agg(rows, Sum("id"))},
      {"Group by: 10 rows a key", grouped("many")},
      {"Group by: Distinct strings", grouped("name")},
      {"Whole table: Explode",
       events.Select("id", Explode("nums").As("n")).Agg(rows, Sum(Col("id") + Col("n")))},
      {"Set operations: Except",
       events.Select("name").Except(events.Select("maybe")).Agg(rows, Max("name"))},
      {"Sort: Strings",
       events.Select("id", "name").OrderBy("name").Offset(10).Agg(rows, Sum("id"), Max("name"))},
      {"Windows: Latest row of each key", events.WithColumn("n", RowNumber().Over(latest))
                                              .Filter(Col("n") == 1)
                                              .Agg(rows, Sum("id"), Max("name"))},
      {"Joins: With a tenth",
       events.Join(users, Col("many") == Col("uid")).Agg(rows, Sum("amount"), Max("login"))},
  };
}

void Time(Context& context, Args args) {
  const Session session(context);
  const auto table = [&](const char* name) {
    return session.Read().Parquet(absl::StrFormat("%s/%s.parquet", args[0], name));
  };
  const DataFrame events = table("events");
  const DataFrame users = table("users");
  auto best = std::chrono::duration<double>::max();
  Row answer;
  Schema schema;
  for (int64_t run = 0; run < args.Int(1); ++run) {
    // A DataFrame that has run keeps its stages, so each run has a new one.
    const std::map<std::string, DataFrame> cases = Cases(events, users);
    const auto found = cases.find(args[2]);
    if (found == cases.end()) return;
    const auto start = std::chrono::steady_clock::now();
    answer = found->second.Collect().at(0);
    best = std::min<std::chrono::duration<double>>(best, std::chrono::steady_clock::now() - start);
    schema = found->second.Schema();
  }
  absl::PrintF("%.6f\n", best.count());
  for (size_t i = 0; i < answer.size(); ++i)
    absl::PrintF("%s\n", Display(answer[i], schema[i].type));
}

}  // namespace
}  // namespace minispark::sql

int main(int argc, char** argv) { return minispark::Run(argc, argv, minispark::sql::Time); }
