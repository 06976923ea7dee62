// version_diff [TABLE OLD NEW [KEY]]: prints the rows that were added, removed or changed between
// two versions of the Delta table at a path, or else of a sample. The column KEY, by default the
// first, tells which rows are the same.

#include <minispark/sql.h>

#include <algorithm>

namespace {

using minispark::sql::DataFrame;
using minispark::sql::When;

struct Customer {
  int id = 0;
  std::optional<std::string> email;
  std::string city;
  std::string tier;
};

// Maps cannot be compared, but their JSON can. A column that a version lacks is NULL there.
minispark::sql::Column ValueOf(const DataFrame& version, const std::string& name) {
  for (const minispark::sql::Field& field : version.Schema()) {
    if (field.name != name) continue;
    const auto value = version["`" + name + "`"];
    return field.type.is_nested() ? minispark::sql::Call("to_json", value) : value;
  }
  return std::nullopt;
}

void ShowDifferences(const DataFrame& old_rows, const DataFrame& new_rows, const std::string& key) {
  const auto before = old_rows.WithColumn("_seen", true);
  const auto after = new_rows.WithColumn("_seen", true);
  std::vector<std::string> names = old_rows.ColumnNames();
  for (const std::string& name : new_rows.ColumnNames()) {
    if (std::ranges::count(names, name) == 0) names.push_back(name);
  }
  std::vector<minispark::sql::Column> names_if_different;
  names_if_different.reserve(names.size());
  for (const std::string& name : names) {
    names_if_different.push_back(
        When(!ValueOf(before, name).EqNullSafe(ValueOf(after, name)), name));
  }
  const auto different = minispark::sql::ConcatWs(",", names_if_different);
  const auto change = When(before["_seen"].IsNull(), "added")
                          .When(after["_seen"].IsNull(), "removed")
                          .When(different != "", "changed");

  before.Join(after, before[key].EqNullSafe(after[key]), minispark::sql::JoinKind::kFull)
      .Filter(change.IsNotNull())
      .Select(minispark::sql::Call("coalesce", before[key], after[key]).As(key),
              change.As("change"), When(change == "changed", different).As("changed_cols"))
      .OrderBy(key)
      .Show(std::numeric_limits<int>::max(), /*truncate=*/100);
}

}  // namespace

int main(int argc, char** argv) {
  return minispark::Run(argc, argv, [](minispark::Context& sc, minispark::Args args) {
    const minispark::sql::Session spark(sc);
    if (!args.empty()) {
      const auto version = [&](const std::string& number) {
        return spark.Read().Format("delta").Option("versionAsOf", number).Load({args[0]});
      };
      const DataFrame before = version(args[1]);
      return ShowDifferences(before, version(args[2]),
                             args.size() > 3 ? args[3] : before.ColumnNames()[0]);
    }
    const auto sample = [&](const std::vector<Customer>& rows) {
      return spark.CreateDataFrame(rows, {"id", "email", "city", "tier"});
    };
    ShowDifferences(sample({{1, "a@x.com", "Pune", "free"},
                            {2, "b@x.com", "Delhi", "pro"},
                            {3, std::nullopt, "Agra", "free"},
                            {4, "d@x.com", "Kochi", "pro"}}),
                    sample({{1, "a@x.com", "Pune", "free"},
                            {2, "b@new.com", "Delhi", "enterprise"},
                            {3, "c@x.com", "Agra", "free"},
                            {5, "e@x.com", "Goa", "free"}}),
                    "id");
  });
}
