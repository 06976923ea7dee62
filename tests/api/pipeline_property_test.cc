// Random pipelines, held against plain containers. Set MINISPARK_TEST_SEED to try other ones.
#include <cstdlib>
#include <map>
#include <random>
#include <set>

#include "tests/api/rows.h"

namespace minispark::test {
namespace {

// Every number stands for a key or value of some length. The model works on the numbers.
std::string Make(int64_t number) {
  return std::to_string(number) + std::string(number % 3 == 0 ? 0 : number % 1000, ' ');
}

struct NumberOf {
  int64_t operator()(const std::string& text) const {
    return std::strtoll(text.c_str(), nullptr, 10);
  }
  int64_t operator()(const std::optional<std::string>& value) const {
    return value ? (*this)(*value) : kMissing;
  }
  int64_t operator()(const Group<std::string>& group) const {
    int64_t sum = 0;
    for (const std::string_view value : group) sum = Add(sum, (*this)(std::string(value)));
    return sum;
  }
  template <class A, class B>
  int64_t operator()(const std::pair<A, B>& both) const {
    return Mix((*this)(both.first), (*this)(both.second));
  }

  static constexpr int64_t kMissing = 17;
  static int64_t Add(int64_t a, int64_t b) { return (a + b) % 1'000'003; }
  static int64_t Mix(int64_t a, int64_t b) { return Add(31 * a, b); }
};

using Groups = std::map<int64_t, Longs>;

Groups GroupsOf(const Pairs& rows) {
  Groups groups;
  for (const auto& [key, value] : rows) groups[key].push_back(value);
  return groups;
}

std::map<int64_t, int64_t> SumsOf(const Pairs& rows) {
  std::map<int64_t, int64_t> sums;
  for (const auto& [key, value] : rows) sums[key] = NumberOf::Add(sums[key], value);
  return sums;
}

Pairs JoinOf(const Pairs& left, const Pairs& right, bool all_left, bool all_right) {
  Groups lefts = GroupsOf(left);
  Groups rights = GroupsOf(right);
  for (const Pair& row : all_left ? left : Pairs())
    rights.try_emplace(row.first, 1, NumberOf::kMissing);
  for (const Pair& row : all_right ? right : Pairs())
    lefts.try_emplace(row.first, 1, NumberOf::kMissing);
  Pairs rows;
  for (const auto& [key, values] : lefts) {
    for (const int64_t value : values) {
      for (const int64_t partner : rights[key])
        rows.emplace_back(key, NumberOf::Mix(value, partner));
    }
  }
  return rows;
}

class Pipeline {
  using Row = TextPair;

 public:
  Pipeline(uint64_t seed, int64_t rows, int most_partitions)
      : random_(seed),
        size_(rows),
        most_partitions_(most_partitions),
        keys_(1 + Below(2 * rows + 1) + rows / 2),
        now_(Source()) {}

  void Step(int choice) {
    steps_ += " " + std::to_string(choice);
    choice < kNarrowSteps ? NarrowStep(choice) : WideStep(choice - kNarrowSteps);
    if (Below(4) == 0) now_.rdd.Unpersist().Persist(static_cast<StorageLevel>(1 + Below(4)));
    if (Below(10) == 0) now_.rdd.Checkpoint();
  }
  void RandomStep() { Step(Below(kSteps)); }

  // Twice, since the second action finds caches and shuffle files.
  void Check() const {
    const auto numbers = now_.rdd.Map(Read);
    const Pairs rows = numbers.Collect();
    EXPECT_TRUE(now_.ordered ? rows == now_.model : Sorted(rows) == Sorted(now_.model))
        << rows.size() << " rows for " << now_.model.size() << " after steps" << steps_ << "\n"
        << now_.rdd.ToDebugString();
    EXPECT_TRUE(numbers.Collect() == rows) << "after steps" << steps_;
  }

  static constexpr int kNarrowSteps = 10;
  static constexpr int kSteps = kNarrowSteps + 16;

 private:
  struct Data {
    Rdd<Row> rdd;
    Pairs model;
    // Whether the model knows the order too.
    bool ordered = false;
  };

  static Row Write(const Pair& row) { return {Make(row.first), Make(row.second)}; }
  static Pair Read(const Row& row) { return {NumberOf()(row.first), NumberOf()(row.second)}; }
  static std::string Sum(const std::string& a, const std::string& b) {
    return Make(NumberOf::Add(NumberOf()(a), NumberOf()(b)));
  }
  template <class V>
  static Rdd<Row> Flattened(const Rdd<std::pair<std::string, V>>& rdd) {
    return rdd.MapValues([](const V& value) { return Make(NumberOf()(value)); });
  }

  int Below(int64_t limit) { return static_cast<int>(random_() % limit); }
  int Partitions() { return 1 + Below(most_partitions_); }
  Partitioner<std::string> AnyPartitioner() {
    const int choice = Below(3);
    if (choice == 0) return {};
    const int count = Partitions();
    if (choice == 1) return count;
    return CustomPartitioner(count, [count](const std::string& key) {
      return static_cast<int>(NumberOf()(key) % count);
    });
  }

  Data Source() {
    Pairs rows(size_);
    for (Pair& row : rows) row = {Below(keys_), Below(3) * int64_t{499}};
    Rdd<Row> rdd = RddOfPairs(rows, Partitions()).Map(Write);
    return {rdd, rows, true};
  }

  // A second input, which may already be partitioned.
  Data Other() {
    Data other = Source();
    if (Below(2) == 0) return other;
    return {other.rdd.PartitionBy(now_.rdd.GetPartitioner().value_or(Partitioner<std::string>())),
            other.model};
  }

  void NarrowStep(int choice) {
    auto& [rdd, model, ordered] = now_;
    switch (choice) {
      case 0: {
        const auto rekey = [keys = keys_](const Pair& row) {
          return Pair((7 * row.first + row.second) % keys, row.second);
        };
        rdd = rdd.Map([rekey](const Row& row) { return Write(rekey(Read(row))); });
        std::ranges::transform(model, model.begin(), rekey);
        break;
      }
      case 1:
        rdd = rdd.Filter([](const Row& row) { return Read(row).first % 5 != 0; });
        std::erase_if(model, [](const Pair& row) { return row.first % 5 == 0; });
        break;
      case 2:
        rdd = rdd.FlatMapValues([](const std::string& value) {
          return std::vector<std::string>(NumberOf()(value) % 3, value);
        });
        for (const Pair& row : std::exchange(model, {}))
          model.insert(model.end(), row.second % 3, row);
        break;
      case 3:
        rdd = rdd.Glom().FlatMap([](const std::vector<Row>& rows) { return rows; });
        break;
      case 4: {
        const Data other = Other();
        ordered = ordered && other.ordered && !rdd.GetPartitioner();
        rdd = rdd.Union(other.rdd);
        model.insert(model.end(), other.model.begin(), other.model.end());
        break;
      }
      case 5:
        rdd = rdd.Coalesce(Partitions());
        break;
      case 6:
        rdd = sc().Union(rdd.RandomSplit({1, 2}, random_()));
        ordered = false;
        break;
      case 7:
        rdd = rdd.Keys().Zip(rdd.Values());
        break;
      case 8:
        rdd = rdd.SortBy(Read, kAscending, Partitions())
                  .ZipWithIndex()
                  .Map([](const std::pair<Row, int64_t>& row) {
                    return Row(row.first.first, Make(row.second));
                  });
        std::ranges::sort(model);
        for (int64_t index = 0; Pair & row : model) row.second = index++;
        ordered = true;
        break;
      default:
        rdd = rdd.Cartesian(RddOf({0}, 2)).Keys();
    }
  }

  void WideStep(int choice) {
    auto& [rdd, model, ordered] = now_;
    const Partitioner<std::string> by = AnyPartitioner();
    const bool was_ordered = std::exchange(ordered, false);
    switch (choice) {
      case 0:
        rdd = rdd.Repartition(Partitions());
        return;
      case 1:
        rdd = rdd.PartitionBy(by);
        return;
      case 2:
        rdd = rdd.RepartitionAndSortWithinPartitions(by);
        return;
      case 3:
        rdd = rdd.SortByKey(kDescending, Partitions());
        std::ranges::stable_sort(model, std::greater(),
                                 [](const Pair& row) { return Make(row.first); });
        ordered = was_ordered;
        return;
      case 4:
        rdd = rdd.Distinct();
        return KeepDistinct();
      case 5:
        rdd = rdd.ReduceByKey(Sum, by);
        return KeepSums();
      case 6:
        rdd = rdd.FoldByKey(Make(0), Sum, by);
        return KeepSums();
      case 7:
        rdd = Flattened(rdd.GroupByKey(by));
        return KeepSums();
      default:
        return StepWith(Other(), choice - 8, by);
    }
  }

  void StepWith(const Data& other, int choice, const Partitioner<std::string>& by) {
    auto& [rdd, model, ordered] = now_;
    const std::set<Pair> rows(other.model.begin(), other.model.end());
    auto sums = SumsOf(other.model);
    if (choice < 4) model = JoinOf(model, other.model, choice % 2 == 1, choice >= 2);
    switch (choice) {
      case 0:
        rdd = Flattened(rdd.Join(other.rdd, by));
        break;
      case 1:
        rdd = Flattened(rdd.LeftOuterJoin(other.rdd, by));
        break;
      case 2:
        rdd = Flattened(rdd.RightOuterJoin(other.rdd, by));
        break;
      case 3:
        rdd = Flattened(rdd.FullOuterJoin(other.rdd, by));
        break;
      case 4:
        rdd = Flattened(rdd.CoGroup(other.rdd, by));
        for (const auto& [key, sum] : SumsOf(model)) sums[key] = NumberOf::Mix(sum, sums[key]);
        model.assign(sums.begin(), sums.end());
        break;
      case 5:
        rdd = rdd.SubtractByKey(other.rdd, by);
        std::erase_if(model, [&](const Pair& row) { return sums.contains(row.first); });
        break;
      case 6:
        rdd = rdd.Subtract(other.rdd);
        std::erase_if(model, [&](const Pair& row) { return rows.contains(row); });
        break;
      default:
        rdd = rdd.Intersection(other.rdd);
        std::erase_if(model, [&](const Pair& row) { return !rows.contains(row); });
        KeepDistinct();
    }
  }

  void KeepDistinct() {
    const std::set<Pair> rows(now_.model.begin(), now_.model.end());
    now_.model.assign(rows.begin(), rows.end());
  }
  void KeepSums() {
    const auto sums = SumsOf(now_.model);
    now_.model.assign(sums.begin(), sums.end());
  }

  std::mt19937_64 random_;
  const int64_t size_;
  const int most_partitions_;
  const int64_t keys_;
  Data now_;
  std::string steps_;
};

// One pipeline for each of the first steps.
void CheckPipelines(const std::vector<int>& first_steps, int more_steps, int64_t rows,
                    int most_partitions) {
  const TempDir dir;
  sc().SetCheckpointDir(dir.path());
  const char* chosen = std::getenv("MINISPARK_TEST_SEED");
  const uint64_t seed = chosen != nullptr ? std::stoull(chosen) : 1;
  for (const int first : first_steps) {
    SCOPED_TRACE(testing::Message() << "MINISPARK_TEST_SEED=" << seed << ", first step " << first
                                    << ", " << rows << " rows");
    Pipeline pipeline(seed * 1000 + first, rows, most_partitions);
    pipeline.Step(first);
    for (int step = 0; step < more_steps; ++step) pipeline.RandomStep();
    pipeline.Check();
  }
}

TEST(PipelinePropertyTest, SmallInputsInManyPartitions) {
  for (const int64_t rows : {2, 300}) CheckPipelines(Iota(Pipeline::kSteps), 4, rows, 5);
}

// Starting with a sort, an aggregation, a grouping and a join.
TEST(PipelinePropertyTest, PartitionsLargerThanASmallExecutor) {
  CheckPipelines({13, 15, 17, 21}, 2, 30'000, 1);
}

}  // namespace
}  // namespace minispark::test
