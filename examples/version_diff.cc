// Prints the rows that were added, removed or changed between two versions of a table.

#include <minispark/sql.h>

using minispark::sql::Col;
using minispark::sql::When;

struct Customer {
  int id = 0;
  std::optional<std::string> email;
  std::string city;
  std::string tier;
};

int main(int argc, char** argv) {
  return minispark::Run(argc, argv, [](minispark::Context& sc, minispark::Args) {
    const minispark::sql::Session spark(sc);
    const auto version = [&](const std::vector<Customer>& rows) {
      return spark.CreateDataFrame(rows, {"id", "email", "city", "tier"}).WithColumn("seen", true);
    };
    const auto before = version({{1, "a@x.com", "Pune", "free"},
                                 {2, "b@x.com", "Delhi", "pro"},
                                 {3, std::nullopt, "Agra", "free"},
                                 {4, "d@x.com", "Kochi", "pro"}});
    const auto after = version({{1, "a@x.com", "Pune", "free"},
                                {2, "b@new.com", "Delhi", "enterprise"},
                                {3, "c@x.com", "Agra", "free"},
                                {5, "e@x.com", "Goa", "free"}});

    std::vector<minispark::sql::Column> names_if_different;
    for (const char* name : {"email", "city", "tier"}) {
      names_if_different.push_back(When(!before[name].EqNullSafe(after[name]), name));
    }
    const auto different = minispark::sql::ConcatWs(",", names_if_different);
    const auto change = When(before["seen"].IsNull(), "added")
                            .When(after["seen"].IsNull(), "removed")
                            .When(different != "", "changed");

    before.Join(after, "id", minispark::sql::JoinKind::kFull)
        .WithColumn("change", change)
        .Filter(Col("change").IsNotNull())
        .Select("id", "change", When(Col("change") == "changed", different).As("changed_cols"))
        .OrderBy("id")
        .Show();
  });
}
