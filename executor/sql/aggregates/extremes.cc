// The aggregates whose state is one value.
#include <algorithm>
#include <limits>

#include "executor/sql/aggregates/aggregates.h"
#include "executor/sql/aggregates/cells.h"
#include "executor/sql/functions/nested.h"

namespace minispark::sql {
namespace {

// Combines numbers two at a time. Each group starts from the value that changes nothing.
class Fold final : public Aggregator {
 public:
  explicit Fold(const AggregateCall& call)
      : type_(call.type), function_(call.function), width_(WidthOf(type_.layout())) {}

  std::vector<Type> StateTypes() const override { return {type_}; }

  void GrowTo(size_t groups) override {
    const size_t old = empty_.size();
    if (groups <= old) return;
    empty_.resize(groups, 1);
    states_.resize(groups * width_ / sizeof(Int128) + 1);
    VisitNumber(
        [&]<class T>(T) { std::fill(states<T>() + old, states<T>() + groups, Neutral<T>()); });
  }

  void Clear() override {
    states_ = std::vector<Int128>();
    empty_ = std::vector<uint8_t>();
  }

  void Add(std::span<const Vector> args, const uint32_t* groups, int) override {
    const Vector flat = args[0].Flatten();
    VisitNumber([&]<class T>(T) {
      if (function_ == "min")
        return Combine<T>(flat, groups, [](T a, T b) { return SqlLess(b, a) ? b : a; });
      if (function_ == "max")
        return Combine<T>(flat, groups, [](T a, T b) { return SqlLess(a, b) ? b : a; });
      if constexpr (std::is_integral_v<T>) {
        const T keeps_common = function_ == "bit_xor" ? 0 : -1;
        const T keeps_single = function_ == "bit_and" ? 0 : -1;
        Combine<T>(flat, groups,
                   [=](T a, T b) { return (a & b & keeps_common) | ((a ^ b) & keeps_single); });
      }
    });
  }

  void Merge(std::span<const Vector> states, const uint32_t* groups, int rows) override {
    Add(states, groups, rows);
  }

  std::vector<Vector> States(size_t first_group, int count) const override {
    return {Results(first_group, count)};
  }

  Vector Results(size_t first_group, int count) const override {
    Vector result = Vector::Flat(type_, count);
    std::copy_n(reinterpret_cast<const char*>(states_.data()) + first_group * width_,
                count * width_, result.mutable_data<char>());
    const uint8_t* empty = empty_.data() + first_group;
    if (std::find(empty, empty + count, 1) != empty + count)
      std::copy_n(empty, count, result.mutable_nulls());
    return result;
  }

  int64_t bytes() const override { return BytesOf(states_) + BytesOf(empty_); }

 private:
  template <class Visit>
  void VisitNumber(const Visit& visit) const {
    VisitLayout(type_.layout(), [&]<class T>(T element) {
      if constexpr (IntegerElement<T> || std::is_floating_point_v<T>) visit(element);
    });
  }

  template <class T>
  T* states() {
    return reinterpret_cast<T*>(states_.data());
  }

  template <class T>
  T Neutral() const {
    using Limits = std::numeric_limits<T>;
    if constexpr (std::is_floating_point_v<T>) {
      return function_ == "min" ? Limits::quiet_NaN() : -Limits::infinity();
    } else {
      return function_ == "min"       ? Limits::max()
             : function_ == "max"     ? Limits::min()
             : function_ == "bit_and" ? -1
                                      : 0;
    }
  }

  template <class T, class Fn>
  void Combine(const Vector& flat, const uint32_t* groups, const Fn& combine) {
    ForEachPresent(flat.nulls(), groups, flat.size(),
                   [&, values = flat.data<T>(), state = states<T>(), empty = empty_.data()](
                       int row, uint32_t group) {
                     state[group] = combine(state[group], values[row]);
                     empty[group] = 0;
                   });
  }

  const Type type_;
  const std::string function_;
  const size_t width_;
  // Only room, aligned for any number.
  std::vector<Int128> states_;
  std::vector<uint8_t> empty_;
};

// Keeps the value of one row, along with that row's key: bytes that order the rows, or nothing but
// a mark that there was a row. A row whose key is NULL does not count.
class Chooser final : public Aggregator {
 public:
  explicit Chooser(const AggregateCall& call)
      : ordered_(call.function.starts_with("min") || call.function.starts_with("max")),
        prefers_later_(call.function == "last" || call.function.ends_with("_by")),
        prefers_greater_(call.function.starts_with("max")),
        ignores_nulls_(!ordered_ && call.args.size() > 1 && call.args[1]->value.integer() != 0),
        values_(call.type),
        keys_(ordered_ ? TypeId::kBinary : TypeId::kBoolean) {}

  std::vector<Type> StateTypes() const override { return {values_.type(), keys_.type()}; }

  void GrowTo(size_t groups) override {
    values_.GrowTo(groups);
    keys_.GrowTo(groups);
  }

  void Clear() override {
    values_.Clear();
    keys_.Clear();
  }

  void Add(std::span<const Vector> args, const uint32_t* groups, int rows) override {
    if (ordered_) return Choose(args[0], KeysOf(args.back()), groups);
    Vector marks = Vector::Flat(TypeId::kBoolean, rows);
    std::fill_n(marks.mutable_data<int8_t>(), rows, 1);
    if (ignores_nulls_) AddNullsOf(args[0].Flatten(), marks);
    Choose(args[0], marks, groups);
  }

  void Merge(std::span<const Vector> states, const uint32_t* groups, int) override {
    Choose(states[0], states[1].Flatten(), groups);
  }

  std::vector<Vector> States(size_t first_group, int count) const override {
    return {Results(first_group, count), keys_.Slice(first_group, count)};
  }
  Vector Results(size_t first_group, int count) const override {
    return values_.Slice(first_group, count);
  }
  int64_t bytes() const override { return values_.bytes() + keys_.bytes(); }

 private:
  void Choose(const Vector& values, const Vector& keys, const uint32_t* groups) {
    ForEachPresent(keys.nulls(), groups, keys.size(), [&](int row, uint32_t group) {
      if (!keys_.IsNull(group)) {
        const int order = ordered_ ? keys.data<Text>()[row].view().compare(keys_.text(group)) : 0;
        if (order == 0 ? !prefers_later_ : (order > 0) != prefers_greater_) return;
      }
      values_.Set(group, values, row);
      keys_.Set(group, keys, row);
    });
  }

  const bool ordered_;
  const bool prefers_later_;
  const bool prefers_greater_;
  const bool ignores_nulls_;
  Cells values_;
  Cells keys_;
};

}  // namespace

AggregatorPtr MakeChooser(const AggregateCall& call) { return std::make_unique<Chooser>(call); }

AggregatorPtr MakeFold(const AggregateCall& call) {
  if (call.type.layout() >= Layout::kText) return MakeChooser(call);
  return std::make_unique<Fold>(call);
}

}  // namespace minispark::sql
