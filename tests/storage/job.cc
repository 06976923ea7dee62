// storage_job checkpoint|reopen|tables FOLDER: uses the C++ API there, and prints what it reads.

#include <minispark/sql.h>

namespace {

using minispark::sql::Col;

// After each mode, the table's rows.
void WriteInEachMode(const minispark::sql::Session& spark, const std::string& format,
                     const std::string& path) {
  const auto read = [&] { return spark.Read().Format(format).Load({path}); };
  absl::PrintF("%s", format);
  for (const auto& [mode, rows] :
       {std::pair("error", 10), {"error", 1}, {"ignore", 1}, {"append", 5}, {"overwrite", 5}}) {
    try {
      const auto frame = spark.Range(rows).WithColumn("p", Col("id") % 2);
      frame.Write().Format(format).Mode(mode).PartitionBy({"p"}).Save(path);
      absl::PrintF(" %d", read().Count());
    } catch (const minispark::sql::SqlError& error) {
      absl::PrintF(" %s", error.condition());
    }
  }
  absl::PrintF(" %d\n", read().Filter(Col("p") == 0).Count());
}

}  // namespace

int main(int argc, char** argv) {
  return minispark::Run(argc, argv, [](minispark::Context& sc, minispark::Args args) {
    sc.SetCheckpointDir(args[1]);
    if (args[0] == "checkpoint") {
      const auto squares = sc.Range(100'000).Checkpoint().Map([](int64_t n) { return n * n; });
      absl::PrintF("%d\n", squares.Checkpoint("squares").Reduce(std::plus{}));
    } else if (args[0] == "reopen") {
      absl::PrintF("%d\n", sc.OpenCheckpoint<int64_t>("squares").Reduce(std::plus{}));
    } else {
      for (const std::string format : {"parquet", "csv"}) {
        WriteInEachMode(minispark::sql::Session(sc), format, args[1] + "/" + format);
      }
    }
  });
}
