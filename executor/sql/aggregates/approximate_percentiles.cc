// approx_percentile, in memory that grows with the logarithm of a group's rows.
//
// A value on level n stands for 2^n rows. A level that is full is sorted, and every other value
// moves up. That shifts any rank by at most rows / capacity for each level, so sixteen times the
// accuracy keeps Spark's bound of rows / accuracy through sixteen levels. Until the first is full,
// it is exact.
#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "executor/sql/aggregates/summaries.h"
#include "executor/sql/functions/call.h"

namespace minispark::sql {
namespace {

// Turns a double's bits into an integer that compares as it does, and back.
int64_t FlipNegative(int64_t bits) { return bits < 0 ? bits ^ INT64_MAX : bits; }

// As 64-bit integers if there are many, since those are sorted with vector instructions.
template <class T>
void SortNumbers(std::vector<T>& values) {
  constexpr size_t kMany = 256;
  if (values.size() < kMany || sizeof(T) > sizeof(int64_t))
    return std::sort(values.begin(), values.end(), [](T a, T b) { return SqlLess(a, b); });
  std::vector<int64_t> keys(values.size());
  std::ranges::transform(values, keys.begin(), [](T value) {
    if constexpr (IntegerElement<T>)
      return static_cast<int64_t>(value);
    else
      return FlipNegative(std::bit_cast<int64_t>(std::isnan(value) ? NAN : double{value}));
  });
  hwy::Sorter()(keys.data(), keys.size(), hwy::SortAscending());
  std::ranges::transform(keys, values.begin(), [](int64_t key) {
    if constexpr (IntegerElement<T>)
      return static_cast<T>(key);
    else
      return static_cast<T>(std::bit_cast<double>(FlipNegative(key)));
  });
}

// The arguments are the value; a fraction, or an array of them for an array of results; and the
// accuracy.
template <class T>
class Levels {
 public:
  using State = std::vector<std::vector<T>>;

  explicit Levels(const AggregateCall& call)
      : capacity_(16 * std::max<size_t>(call.args[2]->value.integer(), kLeastAccuracy)),
        many_(call.type.is(TypeId::kArray)),
        fractions_(many_ ? call.args[1]->value.items() : std::vector{call.args[1]->value}) {}

  void Add(State& levels, const Vector& values, int row) const {
    if (levels.empty()) levels.emplace_back();
    levels[0].push_back(values.data<T>()[row]);
    if (levels[0].size() >= capacity_) Compact(levels);
  }

  static void Write(const State& levels, ByteWriter& out) {
    for (const std::vector<T>& level : levels)
      out.PutText({reinterpret_cast<const char*>(level.data()), level.size() * sizeof(T)});
  }

  void Merge(State& levels, std::string_view bytes) const {
    size_t height = 0;
    for (ByteReader in(bytes); !in.empty(); ++height) {
      if (levels.size() == height) levels.emplace_back();
      const size_t before = levels[height].size();
      ByteReader values(in.GetText());
      if (height > 0) levels[height].reserve(before + values.remaining() / sizeof(T));
      while (!values.empty()) levels[height].push_back(values.Get<T>());
      if (height > 0) JoinSorted(levels[height], before);
    }
    Compact(levels);
  }

  void Finish(const State& levels, VectorBuilder& out) const {
    if (levels.empty()) return out.AppendNull();
    // Each value with its weight, and then with the rank after its last row.
    std::vector<std::pair<T, int64_t>> ranked;
    const auto by_value = [](const auto& a, const auto& b) { return kLess(a.first, b.first); };
    for (size_t height = 0; height < levels.size(); ++height) {
      const auto before = std::ssize(ranked);
      std::vector<T> level = levels[height];
      if (height == 0) SortNumbers(level);
      for (const T value : level) ranked.emplace_back(value, int64_t{1} << height);
      std::inplace_merge(ranked.begin(), ranked.begin() + before, ranked.end(), by_value);
    }
    int64_t rows = 0;
    for (auto& [value, weight] : ranked) weight = rows += weight;
    VectorBuilder& results = many_ ? out.child(0) : out;
    for (const Value& fraction : fractions_) {
      const auto rank =
          static_cast<int64_t>(std::ceil(fraction.real() * static_cast<double>(rows)));
      results.AppendElement(
          std::ranges::lower_bound(ranked, rank, {}, &std::pair<T, int64_t>::second)->first);
    }
    if (many_) out.EndNested();
  }

  static int64_t HeldBy(const State& levels) {
    int64_t bytes = BytesOf(levels);
    for (const std::vector<T>& level : levels) bytes += BytesOf(level);
    return bytes;
  }

 private:
  static constexpr size_t kLeastAccuracy = 1000;
  static constexpr auto kLess = [](T a, T b) { return SqlLess(a, b); };

  // The levels above the first stay sorted.
  static void JoinSorted(std::vector<T>& level, size_t first_part) {
    std::inplace_merge(level.begin(), level.begin() + first_part, level.end(), kLess);
  }

  void Compact(State& levels) const {
    for (size_t height = 0; height < levels.size(); ++height) {
      if (levels[height].size() < capacity_) continue;
      if (levels.size() == height + 1) levels.emplace_back();
      std::vector<T>& level = levels[height];
      std::vector<T>& above = levels[height + 1];
      if (height == 0) SortNumbers(level);
      // The least and the greatest stay, so that they are always exact.
      const size_t pairs = (level.size() - 2) / 2;
      const size_t before = above.size();
      above.reserve(before + pairs);
      for (size_t pair = 0; pair < pairs; ++pair) above.push_back(level[1 + 2 * pair + pair % 2]);
      level.erase(level.begin() + 1, level.begin() + 1 + 2 * pairs);
      level.shrink_to_fit();
      JoinSorted(above, before);
    }
  }

  const size_t capacity_;
  const bool many_;
  const std::vector<Value> fractions_;
};

}  // namespace

AggregatorPtr MakeApproximatePercentile(const AggregateCall& call) {
  return VisitLayout(call.args[0]->type.layout(), [&]<class T>(T) -> AggregatorPtr {
    if constexpr (IntegerElement<T> || std::is_floating_point_v<T>) {
      return std::make_unique<Summaries<Levels<T>>>(call);
    } else {
      return nullptr;
    }
  });
}

}  // namespace minispark::sql
