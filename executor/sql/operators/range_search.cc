#include "executor/sql/operators/range_search.h"

#include <numeric>

#include "common/columnar/sql_error.h"

namespace minispark::sql {
namespace {

// With fewer, all pairs are as quick to try.
constexpr int kLeastBuildRows = 32;

struct Comparison {
  ExprPtr probe;
  ExprPtr build;
};

// The first conjunct by which a value of the build side is below, or else above, one of the probe
// side.
std::optional<Comparison> FindComparison(const JoinSpec& spec, bool build_is_below) {
  const auto is_of = [&](const ExprPtr& expr, bool build) {
    const std::vector<ColumnId> places = ColumnsOf(*expr);
    return !places.empty() && !IsVolatile(*expr) && std::ranges::all_of(places, [&](int place) {
      return (place >= std::ssize(spec.probe_types)) == build;
    });
  };
  for (const ExprPtr& test : ConjunctsOf(spec.condition)) {
    const bool is_less = test->IsCall("<") || test->IsCall("<=");
    if (!is_less && !test->IsCall(">") && !test->IsCall(">=")) continue;
    const bool build_is_first = is_less == build_is_below;
    Comparison sides{test->args[build_is_first], test->args[!build_is_first]};
    if (is_of(sides.probe, false) && is_of(sides.build, true)) return sides;
  }
  return std::nullopt;
}

// None if the expression fails for a row: the condition may never come to that row.
std::vector<Head> HeadsOf(const ExprPtr& expr, const Batch& rows) {
  if (expr == nullptr) return {};
  try {
    KeyMaker maker({{expr}});
    const Vector keys = maker.KeysOf(rows);
    std::vector<Head> heads(rows.rows);
    std::ranges::transform(std::span(keys.data<Text>(), heads.size()), heads.begin(), HeadOf);
    return heads;
  } catch (const SqlError&) {
    return {};
  }
}

// How many of the ascending heads pass the test. It does not branch, since it could not foresee
// how.
template <class Test>
uint32_t CountLeading(const std::vector<Head>& heads, const Test& test) {
  size_t first = 0;
  for (size_t size = heads.size(); size > 1; size -= size / 2)
    first += test(heads[first + size / 2 - 1]) * (size / 2);
  return first + test(heads[first]);
}

}  // namespace

std::optional<RangeSearch> RangeSearch::For(const JoinSpec& spec, const Batch& build) {
  if (!spec.keys.empty() || build.rows < kLeastBuildRows) return std::nullopt;
  Batch placed = build;
  placed.columns.insert(placed.columns.begin(), spec.probe_types.size(), Vector());
  const auto prepare = [&](bool build_is_below, ExprPtr& limit) {
    const std::optional<Comparison> sides = FindComparison(spec, build_is_below);
    if (!sides) return std::vector<Head>();
    std::vector<Head> heads = HeadsOf(sides->build, placed);
    if (!heads.empty()) limit = sides->probe;
    return heads;
  };
  RangeSearch search;
  std::vector<Head> starts = prepare(true, search.ceiling_);
  std::vector<Head> ends = prepare(false, search.floor_);
  if (starts.empty() && ends.empty()) return std::nullopt;
  if (starts.empty()) starts = ends;
  if (ends.empty()) ends = starts;

  search.order_.resize(build.rows);
  std::iota(search.order_.begin(), search.order_.end(), 0);
  std::ranges::stable_sort(search.order_, {}, [&](uint32_t row) { return starts[row]; });
  search.starts_.reserve(build.rows);
  search.reaches_.reserve(build.rows);
  Head reach = 0;
  for (const uint32_t row : search.order_) {
    search.starts_.push_back(starts[row]);
    search.reaches_.push_back(reach = std::max(reach, ends[row]));
  }
  return search;
}

void RangeSearch::Probe(const Batch& probe, JoinOutput& output) const {
  const std::vector<Head> ceilings = HeadsOf(ceiling_, probe);
  const std::vector<Head> floors = HeadsOf(floor_, probe);
  output.Begin(probe);
  for (int row = 0; row < probe.rows; ++row) {
    const auto ends_before = [&](Head reach) { return reach < floors[row]; };
    const auto starts_in_time = [&](Head start) { return start <= ceilings[row]; };
    const uint32_t begin = floors.empty() ? 0 : CountLeading(reaches_, ends_before);
    const uint32_t end = ceilings.empty() ? order_.size() : CountLeading(starts_, starts_in_time);
    if (begin < end)
      output.AddPairs(row, end - begin, [&](uint32_t place) { return order_[begin + place]; });
  }
  output.End();
}

}  // namespace minispark::sql
