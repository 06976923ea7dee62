#include <algorithm>

#include "executor/sql/aggregates/aggregates.h"
#include "executor/sql/functions/coercion.h"
#include "executor/sql/functions/decimal.h"
#include "executor/sql/functions/scalar.h"

namespace minispark::sql {
namespace {

// With few groups, neighbouring rows often add to the same total, and each would wait for the last.
// So they take turns over several totals for each group, which are small enough for 64 bits.
class Lanes {
 public:
  static bool Suit(size_t groups, int rows) { return groups <= kMaxGroups && 4 * groups <= rows; }

  explicit Lanes(size_t groups) { std::fill_n(&totals_[0][0], groups * kLanes, 0); }

  template <class Term>
  void Add(const uint32_t* groups, int rows, const Term& term) {
    int row = 0;
    if (groups == nullptr) {
      uint64_t total = 0;
      for (; row < rows; ++row) total += term(row);
      totals_[0][0] += total;
    }
    for (; row + kLanes <= rows; row += kLanes) {
      for (int lane = 0; lane < kLanes; ++lane)
        totals_[groups[row + lane]][lane] += term(row + lane);
    }
    for (; row < rows; ++row) totals_[groups[row]][0] += term(row);
  }

  int64_t Total(size_t group) const {
    const uint64_t* lanes = totals_[group];
    return static_cast<int64_t>(lanes[0] + lanes[1] + lanes[2] + lanes[3]);
  }

 private:
  static constexpr int kLanes = 4;
  static constexpr size_t kMaxGroups = 32;

  uint64_t totals_[kMaxGroups][kLanes];
};

void CountRows(const uint8_t* nulls, const uint32_t* groups, int rows,
               std::vector<int64_t>& counts) {
  if (groups == nullptr) {
    counts[0] += nulls == nullptr ? rows : std::count(nulls, nulls + rows, 0);
  } else if (nulls == nullptr && Lanes::Suit(counts.size(), rows)) {
    Lanes lanes(counts.size());
    lanes.Add(groups, rows, [](int) { return 1; });
    for (size_t group = 0; group < counts.size(); ++group) counts[group] += lanes.Total(group);
  } else {
    ForEachPresent(nulls, groups, rows,
                   [count = counts.data()](int, uint32_t group) { ++count[group]; });
  }
}

void MergeCounts(const Vector& state, const uint32_t* groups, int rows,
                 std::vector<int64_t>& counts) {
  const Vector flat = state.Flatten();
  ForEachPresent(nullptr, groups, rows,
                 [from = flat.data<int64_t>(), to = counts.data()](int row, uint32_t group) {
                   to[group] += from[row];
                 });
}

class Count final : public Aggregator {
 public:
  std::vector<Type> StateTypes() const override { return {TypeId::kLong}; }
  void GrowTo(size_t groups) override { counts_.resize(std::max(groups, counts_.size())); }
  void Clear() override { counts_ = std::vector<int64_t>(); }

  void Add(std::span<const Vector> args, const uint32_t* groups, int rows) override {
    Vector skipped;
    for (const Vector& arg : args) {
      if (arg.nulls() == nullptr) continue;
      if (skipped.size() == 0) skipped = Vector::Flat(TypeId::kBoolean, rows);
      AddNullsOf(arg.is_dictionary() ? arg.Flatten() : arg, skipped);
    }
    CountRows(skipped.size() == 0 ? nullptr : skipped.nulls(), groups, rows, counts_);
  }

  void Merge(std::span<const Vector> states, const uint32_t* groups, int rows) override {
    MergeCounts(states[0], groups, rows, counts_);
  }

  std::vector<Vector> States(size_t first_group, int count) const override {
    return {Results(first_group, count)};
  }
  Vector Results(size_t first_group, int count) const override {
    return CopyOf(TypeId::kLong, counts_.data() + first_group, count);
  }
  int64_t bytes() const override { return BytesOf(counts_); }

 private:
  std::vector<int64_t> counts_;
};

// A total that once passed 128 bits stays at this.
constexpr Int128 kOverflowed = Int128{1} << 127;

void AddChecked(Int128& total, Int128 term) {
  if (total == kOverflowed || term == kOverflowed || __builtin_add_overflow(total, term, &total))
      [[unlikely]] {
    total = kOverflowed;
  }
}

// Gives false, and adds nothing, if a value is too large for 64-bit totals.
template <class T>
bool AddThroughLanes(const T* values, const uint32_t* groups, int rows,
                     std::vector<Int128>& totals) {
  constexpr int kBits = 47;
  if (rows > 1 << (62 - kBits)) return false;
  // Shifted by this, a small value of either sign has no high bit set.
  constexpr uint64_t kShift = uint64_t{1} << kBits;
  uint64_t low_bits = 0;
  uint64_t high_bits = 0;
  Lanes lanes(totals.size());
  lanes.Add(groups, rows, [&](int row) {
    const auto low = static_cast<int64_t>(values[row]);  // NOLINT(bugprone-signed-char-misuse)
    if constexpr (sizeof(T) >= 8) low_bits |= low + kShift;
    if constexpr (sizeof(T) > 8) high_bits |= static_cast<int64_t>(values[row] >> 64) ^ (low >> 63);
    return static_cast<uint64_t>(low);
  });
  if (low_bits >= 2 * kShift || high_bits != 0) return false;
  for (size_t group = 0; group < totals.size(); ++group)
    AddChecked(totals[group], lanes.Total(group));
  return true;
}

void AddUp(const Vector& flat, const uint32_t* groups, std::vector<Int128>& totals) {
  const int rows = flat.size();
  const auto add = [&]<class T>(T) {
    const T* values = flat.data<T>();
    if (flat.nulls() == nullptr && Lanes::Suit(totals.size(), rows) &&
        AddThroughLanes(values, groups, rows, totals)) {
      return;
    }
    ForEachPresent(flat.nulls(), groups, rows,
                   [values, total = totals.data()](int row, uint32_t group) {
                     if constexpr (std::is_same_v<T, Int128>) {
                       AddChecked(total[group], values[row]);
                     } else {
                       total[group] += values[row];
                     }
                   });
  };
  return flat.type().layout() == Layout::kInt128 ? add(Int128{})
                                                 : VisitInteger(flat.type().layout(), add);
}

void AddUp(const Vector& flat, const uint32_t* groups, std::vector<double>& totals) {
  ForEachPresent(flat.nulls(), groups, flat.size(),
                 [values = flat.data<double>(), total = totals.data()](int row, uint32_t group) {
                   total[group] += values[row];
                 });
}

// Total is Int128 or double. An average counts each group's rows. A sum only notes whether there
// was one, and travels as NULL if not.
template <class Total>
class Sum final : public Aggregator {
 public:
  explicit Sum(const AggregateCall& call)
      : is_average_(call.function.ends_with("avg")),
        scale_(call.args[0]->type.scale()),
        settings_{call.type} {
    if (call.function.starts_with("try_")) settings_.on_error = OnError::kNull;
    if (call.function.starts_with("wrapping_")) settings_.on_error = OnError::kLegacy;
  }

  std::vector<Type> StateTypes() const override {
    if (is_average_) return {TotalType(), TypeId::kLong};
    return {TotalType()};
  }

  void GrowTo(size_t groups) override {
    if (groups <= totals_.size()) return;
    totals_.resize(groups);
    is_average_ ? counts_.resize(groups) : empty_.resize(groups, 1);
  }

  void Clear() override {
    totals_ = std::vector<Total>();
    counts_ = std::vector<int64_t>();
    empty_ = std::vector<uint8_t>();
  }

  void Add(std::span<const Vector> args, const uint32_t* groups, int rows) override {
    const Vector flat = args[0].Flatten();
    AddUp(flat, groups, totals_);
    if (is_average_) return CountRows(flat.nulls(), groups, rows, counts_);
    if (empty_.size() <= rows && std::ranges::find(empty_, 1) == empty_.end()) return;
    ForEachPresent(flat.nulls(), groups, rows,
                   [empty = empty_.data()](int, uint32_t group) { empty[group] = 0; });
  }

  void Merge(std::span<const Vector> states, const uint32_t* groups, int rows) override {
    if (!is_average_) return Add(states, groups, rows);
    AddUp(states[0].Flatten(), groups, totals_);
    MergeCounts(states[1], groups, rows, counts_);
  }

  std::vector<Vector> States(size_t first_group, int count) const override {
    Vector totals = CopyOf(TotalType(), totals_.data() + first_group, count);
    if (is_average_) return {totals, CopyOf(TypeId::kLong, counts_.data() + first_group, count)};
    const uint8_t* empty = empty_.data() + first_group;
    if (std::find(empty, empty + count, 1) != empty + count)
      std::copy_n(empty, count, totals.mutable_nulls());
    return {totals};
  }

  Vector Results(size_t first_group, int count) const override {
    Call call = settings_;
    call.rows = count;
    call.args = States(first_group, count);
    if (!is_average_ && std::is_same_v<Total, double>) return call.args[0];
    if (call.type.is(TypeId::kDouble)) {
      return MapRows<Total, int64_t>(call, [](Total total, int64_t rows) {
        return rows == 0 ? std::nullopt
                         : std::optional(static_cast<double>(total) / static_cast<double>(rows));
      });
    }
    return ExactResults(call, is_average_, scale_);
  }

  int64_t bytes() const override { return BytesOf(totals_) + BytesOf(counts_) + BytesOf(empty_); }

 private:
  static Type TotalType() {
    return std::is_same_v<Total, double> ? TypeId::kDouble : Type::Decimal(Type::kMaxPrecision, 0);
  }

  static Vector ExactResults(const Call& call, bool is_average, int scale) {
    const Type& type = call.type;
    const auto finish = [&]<class Out>(Out) {
      const auto checked = [&](std::optional<Int128> result) -> std::optional<Out> {
        const bool fits =
            result && (type.is(TypeId::kDecimal) ? FitsPrecision(*result, type.precision())
                                                 : *result == static_cast<Out>(*result));
        if (fits || (result && call.on_error == OnError::kLegacy)) return static_cast<Out>(*result);
        return call.Overflow();
      };
      if (!is_average) return MapRows<Int128>(call, checked);
      return MapRows<Int128, int64_t>(call, [&](Int128 total, int64_t rows) -> std::optional<Out> {
        if (rows == 0) return std::nullopt;
        if (total == kOverflowed) return checked(std::nullopt);
        if (!type.is(TypeId::kDecimal)) return checked(DivideHalfUp(total, rows));
        return checked(DivideDecimals({total, scale}, {rows, 0}, type));
      });
    };
    return type.layout() == Layout::kInt32 ? finish(int32_t{})
                                           : VisitDecimal(type.layout(), finish);
  }

  const bool is_average_;
  const int scale_;
  Call settings_;
  std::vector<Total> totals_;
  std::vector<int64_t> counts_;
  std::vector<uint8_t> empty_;
};

}  // namespace

AggregatorPtr MakeCount(const AggregateCall&) { return std::make_unique<Count>(); }

AggregatorPtr MakeSum(const AggregateCall& call) {
  if (call.args[0]->type.is(TypeId::kDouble)) return std::make_unique<Sum<double>>(call);
  return std::make_unique<Sum<Int128>>(call);
}

}  // namespace minispark::sql
