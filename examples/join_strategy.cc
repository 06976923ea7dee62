// Given the sizes of some tables, prints how Spark would first plan each of some joins.

#include <minispark/sql.h>

using minispark::sql::Col;
using minispark::sql::When;

struct Table {
  std::string name;
  double size_mb = 0;
};

struct Join {
  int id = 0;
  std::string left;
  std::string right;
  std::string type;
};

int main(int argc, char** argv) {
  return minispark::Run(argc, argv, [](minispark::Context& sc, minispark::Args) {
    const minispark::sql::Session spark(sc);
    const auto tables = spark.CreateDataFrame<Table>({{"orders", 50000},
                                                      {"customers", 8000},
                                                      {"countries", 1},
                                                      {"currencies", 0.5},
                                                      {"promos", 9}},
                                                     {"name", "size_mb"});
    const auto joins =
        spark.CreateDataFrame<Join>({{1, "orders", "countries", "inner"},
                                     {2, "orders", "customers", "left"},
                                     {3, "countries", "orders", "left"},
                                     {4, "promos", "orders", "right"},
                                     {5, "orders", "currencies", "full"},
                                     {6, "currencies", "promos", "inner"}},
                                    {"join_id", "left_table", "right_table", "type"});

    const auto type = Col("type");
    const auto left_mb = Col("left_mb");
    const auto right_mb = Col("right_mb");
    const auto strategy =
        When(right_mb <= 10 && (type == "left" || (type == "inner" && right_mb <= left_mb)),
             "broadcast right")
            .When(left_mb <= 10 && type.IsIn({"inner", "right"}), "broadcast left")
            .Otherwise("sort-merge");

    joins.Join(tables.ToDF({"left_table", "left_mb"}), "left_table")
        .Join(tables.ToDF({"right_table", "right_mb"}), "right_table")
        .Select("join_id", strategy.As("strategy"))
        .OrderBy("join_id")
        .Show();
  });
}
