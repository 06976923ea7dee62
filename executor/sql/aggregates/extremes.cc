// The aggregates whose state is one value.
#include <algorithm>
#include <limits>

#include "common/serialization/load.h"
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

// Keeps the value of the first or the last row. Its state also says whether there was one.
class EndRow final : public Aggregator {
 public:
  explicit EndRow(const AggregateCall& call)
      : is_last_(call.function == "last"), ignores_nulls_(IgnoresNulls(call)), values_(call.type) {}

  std::vector<Type> StateTypes() const override { return {values_.type(), TypeId::kBoolean}; }

  void GrowTo(size_t groups) override {
    values_.GrowTo(groups);
    has_row_.resize(std::max(groups, has_row_.size()));
  }

  void Clear() override {
    values_.Clear();
    has_row_ = std::vector<int8_t>();
  }

  void Add(std::span<const Vector> args, const uint32_t* groups, int rows) override {
    Choose(args[0], groups, rows, [&](int row) { return !ignores_nulls_ || !args[0].IsNull(row); });
  }

  void Merge(std::span<const Vector> states, const uint32_t* groups, int rows) override {
    Choose(states[0], groups, rows, [&](int row) { return states[1].At<int8_t>(row) != 0; });
  }

  std::vector<Vector> States(size_t first_group, int count) const override {
    return {Results(first_group, count),
            CopyOf(TypeId::kBoolean, has_row_.data() + first_group, count)};
  }
  Vector Results(size_t first_group, int count) const override {
    return values_.Slice(first_group, count);
  }
  int64_t bytes() const override { return values_.bytes() + BytesOf(has_row_); }

 private:
  template <class Counts>
  void Choose(const Vector& values, const uint32_t* groups, int rows, const Counts& counts) {
    ForEachPresent(nullptr, groups, rows, [&](int row, uint32_t group) {
      if ((!is_last_ && has_row_[group] != 0) || !counts(row)) return;
      has_row_[group] = 1;
      values_.Set(group, values, row);
    });
  }

  const bool is_last_;
  const bool ignores_nulls_;
  Cells values_;
  std::vector<int8_t> has_row_;
};

// Keeps the least or the greatest key, which is bytes that order the rows, and the value of its
// row. A text is its own key, and is kept once. A row whose key is NULL does not count.
class Extreme final : public Aggregator {
 public:
  explicit Extreme(const AggregateCall& call)
      : prefers_later_(call.function.ends_with("_by")),
        flip_(call.function.starts_with("max") ? ~uint64_t{0} : 0),
        keys_(TypeId::kBinary) {
    if (prefers_later_ || call.type.layout() != Layout::kText) {
      values_.emplace(call.type);
    } else {
      keys_ = Cells(call.type);
    }
  }

  std::vector<Type> StateTypes() const override {
    if (values_) return {values_->type(), keys_.type()};
    return {keys_.type()};
  }

  void GrowTo(size_t groups) override {
    if (values_) values_->GrowTo(groups);
    keys_.GrowTo(groups);
    heads_.resize(std::max(groups, heads_.size()), UINT64_MAX);
  }

  void Clear() override {
    if (values_) values_->Clear();
    keys_.Clear();
    heads_ = std::vector<uint64_t>();
  }

  void Add(std::span<const Vector> args, const uint32_t* groups, int) override {
    Choose(args[0], KeysOf(args.back()), groups);
  }

  void Merge(std::span<const Vector> states, const uint32_t* groups, int) override {
    Choose(states[0], states.back().Flatten(), groups);
  }

  std::vector<Vector> States(size_t first_group, int count) const override {
    if (values_) return {Results(first_group, count), keys_.Slice(first_group, count)};
    return {Results(first_group, count)};
  }
  Vector Results(size_t first_group, int count) const override {
    return (values_ ? *values_ : keys_).Slice(first_group, count);
  }
  int64_t bytes() const override {
    return (values_ ? values_->bytes() : 0) + keys_.bytes() + BytesOf(heads_);
  }

 private:
  void Choose(const Vector& values, const Vector& keys, const uint32_t* groups) {
    const Text* texts = keys.data<Text>();
    ForEachPresent(keys.nulls(), groups, keys.size(), [&](int row, uint32_t group) {
      const Text& key = texts[row];
      // The four bytes that a Text has at hand rule out most rows.
      const uint32_t first_four = __builtin_bswap32(key.low_word() >> 32) ^ flip_;
      if (first_four > heads_[group] >> 32) return;
      const uint64_t head = __builtin_bswap64(LoadAs<uint64_t>(key.data())) ^ flip_;
      if (head > heads_[group]) return;
      if (head == heads_[group] && !keys_.IsNull(group)) {
        const int order = key.view().compare(keys_.text(group));
        if (order == 0 ? !prefers_later_ : (order > 0) != (flip_ != 0)) return;
      }
      heads_[group] = head;
      keys_.Set(group, keys, row);
      if (values_) values_->Set(group, values, row);
    });
  }

  const bool prefers_later_;
  // All ones if the greatest is wanted.
  const uint64_t flip_;
  std::optional<Cells> values_;
  Cells keys_;
  // Each key's first eight bytes, flipped so that less is better.
  std::vector<uint64_t> heads_;
};

}  // namespace

AggregatorPtr MakeChooser(const AggregateCall& call) {
  if (call.function == "first" || call.function == "last") return std::make_unique<EndRow>(call);
  return std::make_unique<Extreme>(call);
}

AggregatorPtr MakeFold(const AggregateCall& call) {
  if (call.type.layout() >= Layout::kText) return MakeChooser(call);
  return std::make_unique<Fold>(call);
}

}  // namespace minispark::sql
