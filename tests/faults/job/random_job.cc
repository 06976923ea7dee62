// random_job SEED FOLDER: a random pipeline of pairs, run on the cluster and on plain vectors. It
// prints "right", or says how the two differ.

#include <map>
#include <numeric>
#include <random>
#include <set>
#include <thread>

#include "tests/cluster/job/scenarios.h"
#include "tests/support/files.h"

namespace minispark::test {
namespace {

using Row = std::pair<uint64_t, uint64_t>;
using Table = std::vector<Row>;

// The same rows in both forms, in no particular order.
struct Both {
  Rdd<Row> rdd;
  Table rows;
};

template <class F>
Both Mapped(const Both& in, F function) {
  Both out{in.rdd.Map(function), in.rows};
  std::ranges::transform(out.rows, out.rows.begin(), function);
  return out;
}

Table SumsOf(const Table& rows) {
  std::map<uint64_t, uint64_t> sums;
  for (const auto& [key, value] : rows) sums[key] += value;
  return {sums.begin(), sums.end()};
}

void Require(bool holds, const char* what) {
  if (!holds) throw Error(absl::StrFormat("WRONG ANSWER: %s", what));
}

class RandomJob {
 public:
  RandomJob(Context& sc, uint64_t seed) : sc_(sc), random_(seed) {}

  void Run(const std::string& folder) {
    std::vector<Both> steps = {Source()};
    for (int left = 2 + Below(5); left > 0; --left) {
      steps.push_back(Step(Slowed(steps.back()), steps[Below(steps.size())]));
      if (Below(4) == 0)
        steps.back().rdd.Persist(Below(2) == 0 ? StorageLevel::kMemoryOnly
                                               : StorageLevel::kDiskOnly);
      if (Below(4) == 0) Require(steps.back().rdd.Count() == steps.back().rows.size(), "Count");
    }
    Check(Slowed(steps.back()), folder);
  }

 private:
  int Below(size_t limit) { return static_cast<int>(random_() % limit); }
  int Partitions() { return 2 + Below(7); }

  Both Source() {
    Table rows(1 + Below(50'000));
    const int keys = 1 + Below(rows.size());
    for (Row& row : rows) row = {Below(keys), random_()};
    return {sc_.Parallelize(rows, Partitions()), rows};
  }

  // So that a kill finds tasks running.
  static Both Slowed(const Both& in) {
    return {in.rdd.MapPartitions([](Rows<Row>& rows) {
              std::this_thread::sleep_for(std::chrono::milliseconds(5));
              return Table(rows.begin(), rows.end());
            }),
            in.rows};
  }

  Both Step(const Both& in, const Both& earlier) {
    const uint64_t salt = 2 + Below(1000);
    switch (Below(9)) {
      case 0:
        return Mapped(in, [salt](Row row) {
          return Row((row.first + row.second) % (salt * salt), row.second * 3);
        });
      case 1: {
        const auto table = sc_.Broadcast(std::vector<uint64_t>(100 * salt, salt));
        return Mapped(in, [table](Row row) {
          return Row(row.first, row.second + table->at(row.first % table->size()));
        });
      }
      case 2:
        return {in.rdd.ReduceByKey(std::plus{}, Partitions()), SumsOf(in.rows)};
      case 3:
        return {in.rdd.GroupByKey(Partitions()).MapValues([](const auto& values) {
                  return std::accumulate(values.begin(), values.end(), uint64_t{0});
                }),
                SumsOf(in.rows)};
      case 4:
        return {in.rdd.Repartition(Partitions()), in.rows};
      case 5:
        return {in.rdd.SortByKey(kDescending, Partitions()), in.rows};
      case 6: {
        Both out{in.rdd.Union(earlier.rdd), in.rows};
        out.rows.insert(out.rows.end(), earlier.rows.begin(), earlier.rows.end());
        return out;
      }
      case 7: {
        const std::set<Row> distinct(in.rows.begin(), in.rows.end());
        return {in.rdd.Distinct(Partitions()), {distinct.begin(), distinct.end()}};
      }
      default:
        return Joined(in, earlier);
    }
  }

  Both Joined(const Both& left, const Both& right) {
    Both out{left.rdd.Join(right.rdd.ReduceByKey(std::plus{}), Partitions())
                 .MapValues([](const auto& both) { return both.first ^ both.second; })};
    const Table sums = SumsOf(right.rows);
    for (const auto& [key, value] : left.rows) {
      const auto match = std::ranges::lower_bound(sums, key, {}, &Row::first);
      if (match != sums.end() && match->first == key)
        out.rows.emplace_back(key, value ^ match->second);
    }
    return out;
  }

  void Check(Both last, const std::string& folder) {
    const auto seen = sc_.Accumulator();
    const Rdd<Row> sorted = last.rdd
                                .Map([seen](Row row) {
                                  seen += 1;
                                  return row;
                                })
                                .SortBy([](Row row) { return row; }, kAscending, Partitions());
    std::ranges::sort(last.rows);
    if (Below(2) == 0) {
      Require(sorted.Collect() == last.rows, "Collect");
    } else {
      sorted.SaveAsTextFile(folder + "/out");
      Lines expected;
      for (const auto& [key, value] : last.rows)
        expected.push_back(absl::StrFormat("(%d,%d)", key, value));
      Require(LinesOfParts(folder + "/out") == expected, "SaveAsTextFile");
      Require(NamesIn(folder) == Lines{"out"}, "a file beside the output");
    }
    Require(seen.Value() == last.rows.size(), "the accumulator");
  }

  Context& sc_;
  std::mt19937_64 random_;
};

void RunRandomJob(Context& sc, Args args) {
  RandomJob(sc, args.Int(1)).Run(args[2]);
  absl::PrintF("right\n");
}

const bool kAdded = AddScenarios({{"random_job", RunRandomJob}});

}  // namespace
}  // namespace minispark::test
