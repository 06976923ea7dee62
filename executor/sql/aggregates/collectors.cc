// The aggregates that keep all of a group's values, or all distinct ones.
#include <algorithm>
#include <cmath>
#include <unordered_set>

#include "executor/sql/aggregates/aggregates.h"
#include "executor/sql/aggregates/cells.h"
#include "executor/sql/functions/nested.h"

namespace minispark::sql {
namespace {

// Of several values that are as frequent, the least.
Vector Modes(const Lists& lists) {
  const Vector keys = KeysOf(lists.items());
  const std::vector<uint32_t> order = lists.SortedItems(keys);
  std::vector<uint32_t> modes(lists.rows(), kNoRow);
  for (int row = 0; row < lists.rows(); ++row) {
    uint32_t longest = 0;
    for (uint32_t i = lists.begin(row), start = i; i < lists.end(row); ++i) {
      if (keys.data<Text>()[order[i]] != keys.data<Text>()[order[start]]) start = i;
      if (i - start < longest) continue;
      longest = i - start + 1;
      modes[row] = order[start];
    }
  }
  return TakeOrNull(lists.items(), modes);
}

// The second argument is a fraction, or an array of them for an array of results.
Vector Percentiles(const Lists& lists, const AggregateCall& call) {
  const Value& wanted = call.args[1]->value;
  const bool many = call.type.is(TypeId::kArray);
  const std::vector<Value> fractions = many ? wanted.items() : std::vector{wanted};
  const bool interpolates = call.function == "percentile";
  const std::vector<uint32_t> order = lists.SortedItems(KeysOf(lists.items()));
  VectorBuilder results(call.type);
  VectorBuilder& out = many ? results.child(0) : results;
  for (int row = 0; row < lists.rows(); ++row) {
    const double size = lists.size(row);
    if (size == 0) {
      results.AppendNull();
      continue;
    }
    const auto item = [&](double rank) {
      return order[lists.begin(row) + static_cast<uint32_t>(rank)];
    };
    for (const Value& fraction : fractions) {
      if (!interpolates) {
        out.Append(
            lists.items().ValueAt(item(std::max(1.0, std::ceil(fraction.real() * size)) - 1)));
        continue;
      }
      const double rank = fraction.real() * (size - 1);
      const double low = lists.items().At<double>(item(std::floor(rank)));
      const double high = lists.items().At<double>(item(std::ceil(rank)));
      out.AppendElement(
          low == high ? low : (std::ceil(rank) - rank) * low + (rank - std::floor(rank)) * high);
    }
    if (many) results.EndNested();
  }
  return results.Finish();
}

// With 0.0 for -0.0, so that a set does not depend on which came first.
Vector WithOneZero(const Vector& values) {
  if (!values.type().is_floating()) return values;
  const Call call{.type = values.type(), .rows = values.size(), .args = {values.Flatten()}};
  return VisitFloating(call.type.layout(), [&]<class T>(T) {
    return MapAll<T, T>(call, [](T number) { return number + T{0}; });
  });
}

class Collector final : public Aggregator {
 public:
  explicit Collector(const AggregateCall& call)
      : call_(call),
        list_type_(Type::Array(call.args[0]->type, false)),
        distinct_(call.function == "collect_set" || call.function == "approx_count_distinct") {}

  std::vector<Type> StateTypes() const override { return {list_type_}; }
  void GrowTo(size_t groups) override { lists_.resize(std::max(groups, lists_.size())); }

  void Clear() override {
    lists_ = std::vector<ByteWriter>();
    seen_ = std::unordered_set<std::string>();
    held_bytes_ = 0;
  }

  void Add(std::span<const Vector> args, const uint32_t* groups, int rows) override {
    const Vector values = distinct_ ? WithOneZero(args[0]) : args[0];
    ForEachPresent(nullptr, groups, rows, [&](int row, uint32_t group) {
      if (values.IsNull(row) || (distinct_ && !IsNew(group, values, row))) return;
      ByteWriter& list = lists_[group];
      const size_t before = list.capacity();
      list.PutText(BytesOfValue(values, row, scratch_));
      held_bytes_ += static_cast<int64_t>(list.capacity() - before);
    });
  }

  void Merge(std::span<const Vector> states, const uint32_t* groups, int) override {
    const Lists lists(states[0]);
    std::vector<uint32_t> owners = lists.Owners();
    for (uint32_t& owner : owners) owner = groups == nullptr ? 0 : groups[owner];
    Add({&lists.items(), 1}, owners.data(), static_cast<int>(owners.size()));
  }

  std::vector<Vector> States(size_t first_group, int count) const override {
    VectorBuilder out(list_type_);
    for (const ByteWriter& list : std::span(lists_).subspan(first_group, count)) {
      for (ByteReader in(list.view()); !in.empty();) AppendFromBytes(in.GetText(), out.child(0));
      out.EndNested();
    }
    return {out.Finish()};
  }

  Vector Results(size_t first_group, int count) const override {
    Vector arrays = States(first_group, count)[0];
    if (call_.function.starts_with("collect_")) return arrays;
    if (call_.function == "mode") return Modes(Lists(arrays));
    if (!distinct_) return Percentiles(Lists(arrays), call_);
    return MapAll<Range, int64_t>({.type = call_.type, .rows = count, .args = {arrays}},
                                  [](Range range) { return range.size; });
  }

  int64_t bytes() const override { return BytesOf(lists_) + held_bytes_; }

 private:
  bool IsNew(uint32_t group, const Vector& values, int row) {
    constexpr int64_t kBytesPerNode = 64;
    scratch_.Clear();
    scratch_.Put(group);
    WriteSortKey(values, row, {}, scratch_);
    if (!seen_.insert(std::string(scratch_.view())).second) return false;
    held_bytes_ += kBytesPerNode + static_cast<int64_t>(scratch_.size());
    return true;
  }

  const AggregateCall call_;
  const Type list_type_;
  const bool distinct_;
  std::vector<ByteWriter> lists_;
  std::unordered_set<std::string> seen_;
  int64_t held_bytes_ = 0;
  ByteWriter scratch_;
};

}  // namespace

AggregatorPtr MakeCollector(const AggregateCall& call) { return std::make_unique<Collector>(call); }

}  // namespace minispark::sql
