// Files, storage levels and checkpoints. What a line writes is checked by the line that reads it.

#include <filesystem>

#include "tests/bench/operations/suite.h"

namespace minispark::bench {
namespace {

bool IsPublished(const std::string& path) { return std::filesystem::exists(path + "/_SUCCESS"); }

void TimeSave(const std::string& name, int64_t count, const std::string& path,
              const std::function<void()>& save) {
  const auto run = [&] {
    save();
    return IsPublished(path);
  };
  Suite::Line(name, count, 1, run, [&] { std::filesystem::remove_all(path); });
}

void TimeText(const Suite& suite, const std::string& kind, Compression compression, int64_t n) {
  const std::string path = suite.dir + "/" + kind;
  TimeSave("SaveAsTextFile, " + kind, n, path,
           [&] { suite.Numbers(n).SaveAsTextFile(path, compression); });
  Suite::Line("TextFile, " + kind, n, SumBelow(n), [&] { return Total(suite.sc.TextFile(path)); });
}

void TimeFiles(const Suite& suite) {
  const int64_t n = suite.rows;
  TimeText(suite, "plain", Compression::kNone, n);
  TimeText(suite, "gzip", Compression::kGzip, n / 10);
  TimeText(suite, "zstd", Compression::kZstd, n);

  const auto lines_in = [](const std::pair<std::string_view, std::string_view>& file) {
    return std::ranges::count(file.second, '\n');
  };
  const std::string text = suite.dir + "/plain";
  Suite::Line("WholeTextFiles, by lines", n, n,
              [&] { return Total(suite.sc.WholeTextFiles(text).Map(lines_in)); });
  Suite::Line("BinaryFiles, by lines", n, n,
              [&] { return Total(suite.sc.BinaryFiles(text).Map(lines_in)); });

  const std::string objects = suite.dir + "/objects";
  TimeSave("SaveAsObjectFile", n, objects, [&] { suite.Pairs(n).SaveAsObjectFile(objects); });
  Suite::Line("ObjectFile", n, suite.pairs_total(),
              [&] { return Total(suite.sc.ObjectFile<Pair>(objects)); });

  suite.sc.SetCheckpointDir(suite.dir);
  std::string kept;
  Suite::Line(
      "Checkpoint", n, 1,
      [&] { return IsPublished(kept = *suite.Pairs(n).Checkpoint("named").CheckpointPath()); },
      [&] { std::filesystem::remove_all(kept); });
  Suite::Line("OpenCheckpoint", n, suite.pairs_total(),
              [&] { return Total(suite.sc.OpenCheckpoint<Pair>("named")); });
}

void TimeLevel(const Suite& suite, const std::string& name, StorageLevel level) {
  auto pairs = suite.Pairs(suite.rows).Persist(level);
  const auto total = [&] { return Total(pairs); };
  Suite::Line("Persist " + name + ", filling", suite.rows, suite.pairs_total(), total, [&] {
    pairs.Unpersist();
    pairs = suite.Pairs(suite.rows).Persist(level);
  });
  Suite::Line("Persist " + name + ", reading", suite.rows, suite.pairs_total(), total);
  pairs.Unpersist();
}

}  // namespace

void TimeStorage(const Suite& suite) {
  TimeFiles(suite);
  TimeLevel(suite, "MEMORY_ONLY", StorageLevel::kMemoryOnly);
  TimeLevel(suite, "MEMORY_AND_DISK (Cache)", StorageLevel::kMemoryAndDisk);
  TimeLevel(suite, "MEMORY_ONLY_SER", StorageLevel::kMemoryOnlySer);
  TimeLevel(suite, "DISK_ONLY", StorageLevel::kDiskOnly);
}

}  // namespace minispark::bench
