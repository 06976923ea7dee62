// The aggregates that keep all of a group's values, or all distinct ones.
#include <algorithm>
#include <cmath>
#include <unordered_set>

#include "executor/sql/aggregates/aggregates.h"
#include "executor/sql/aggregates/cells.h"
#include "executor/sql/functions/nested.h"

namespace minispark::sql {
namespace {

// Of several values that are as frequent, the least or else the greatest.
Vector Modes(const Lists& lists, bool greatest) {
  const Vector keys = KeysOf(lists.items());
  const std::vector<uint32_t> order = lists.SortedItems(keys);
  std::vector<uint32_t> modes(lists.rows(), kNoRow);
  for (int row = 0; row < lists.rows(); ++row) {
    uint32_t longest = 0;
    for (uint32_t i = lists.begin(row), start = i; i < lists.end(row); ++i) {
      if (keys.data<Text>()[order[i]] != keys.data<Text>()[order[start]]) start = i;
      if (i - start + greatest < longest) continue;
      longest = i - start + 1;
      modes[row] = order[start];
    }
  }
  return TakeOrNull(lists.items(), modes);
}

// Between the values at the two ranks next to `rank`.
Value Interpolate(const Value& below, const Value& above, double rank, const Type& type) {
  if (below == above) return below;
  const auto number = [&](const Value& value) {
    return type.is_floating() ? value.real() : static_cast<double>(value.integer());
  };
  const double between =
      (std::ceil(rank) - rank) * number(below) + (rank - std::floor(rank)) * number(above);
  return type.is_floating() ? Value::Real(between) : Value::Integer(static_cast<Int128>(between));
}

// The arguments are the value, or a struct of that and its frequency; a fraction, or an array of
// them for an array of results; and whether ranks count from the greatest value.
Vector Percentiles(const Lists& lists, const AggregateCall& call) {
  const Value& wanted = call.args[1]->value;
  const bool many = call.type.is(TypeId::kArray);
  const std::vector<Value> fractions = many ? wanted.items() : std::vector{wanted};
  const bool is_weighted = lists.items().type().is(TypeId::kStruct);
  const Vector values = is_weighted ? FieldOf(lists.items(), 0) : lists.items();
  const Vector frequencies = is_weighted ? FieldOf(lists.items(), 1) : Vector();
  std::vector<uint32_t> order = lists.SortedItems(KeysOf(values));
  VectorBuilder results(call.type);
  VectorBuilder& out = many ? results.child(0) : results;
  // For each of a row's items, the rank after its last.
  std::vector<double> ends;
  for (int row = 0; row < lists.rows(); ++row) {
    const std::span<uint32_t> items = std::span(order).subspan(lists.begin(row), lists.size(row));
    if (call.args[2]->value.integer() != 0) std::ranges::reverse(items);
    ends.clear();
    double size = is_weighted ? 0 : static_cast<double>(items.size());
    for (size_t i = 0; is_weighted && i < items.size(); ++i) {
      const int64_t frequency = frequencies.At<int64_t>(static_cast<int>(items[i]));
      if (frequency < 0) {
        throw SqlError("NEGATIVE_VALUES_IN_FREQUENCY_EXPRESSION", "A percentile's frequency is " +
                                                                      std::to_string(frequency) +
                                                                      ". It must be at least 0.");
      }
      ends.push_back(size += static_cast<double>(frequency));
    }
    if (size == 0) {
      results.AppendNull();
      continue;
    }
    const auto at = [&](double rank) {
      const size_t place = is_weighted ? std::ranges::upper_bound(ends, rank) - ends.begin()
                                       : static_cast<size_t>(rank);
      return values.ValueAt(static_cast<int>(items[std::min(place, items.size() - 1)]));
    };
    for (const Value& fraction : fractions) {
      const double rank = fraction.real() * (size - 1);
      out.Append(call.function == "percentile"
                     ? Interpolate(at(std::floor(rank)), at(std::ceil(rank)), rank, values.type())
                     : at(std::max(1.0, std::ceil(fraction.real() * size)) - 1));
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
        distinct_(call.function == "collect_set") {}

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
    if (call_.function == "mode") return Modes(Lists(arrays), call_.args[1]->value.integer() != 0);
    return Percentiles(Lists(arrays), call_);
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
