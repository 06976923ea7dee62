#include <array>
#include <bit>
#include <cmath>

#include "executor/sql/aggregates/aggregates.h"
#include "executor/sql/functions/call.h"

namespace minispark::sql {
namespace {

// The sum of the squared distances from the mean, which unlike a plain sum of squares does not
// cancel.
struct Spread {
  void Add(double x, double) {
    const double delta = x - mean;
    const double step = delta / ++n;
    mean += step;
    m2 += delta * (delta - step);
  }

  void Merge(const Spread& other) {
    if (other.n == 0) return;
    const double before = n;
    const double delta = other.mean - mean;
    const double step = delta / (n += other.n);
    mean += step * other.n;
    m2 += other.m2 + delta * step * before * other.n;
  }

  std::optional<double> Result(const std::string& function) const {
    const double freedom = function.ends_with("_samp") ? n - 1 : n;
    if (freedom == 0) return std::nullopt;
    return function.starts_with("stddev") ? std::sqrt(m2 / freedom) : m2 / freedom;
  }

  double n = 0;
  double mean = 0;
  double m2 = 0;
};

// With the third and fourth powers too.
struct Shape : Spread {
  void Add(double x, double) { Merge({{1, x}}); }

  void Merge(const Shape& other) {
    if (other.n == 0) return;
    const double a = n;
    const double b = other.n;
    const double delta = other.mean - mean;
    const double step = delta / (a + b);
    m4 += other.m4 + step * step * step * delta * a * b * (a * a - a * b + b * b) +
          6 * step * step * (a * a * other.m2 + b * b * m2) + 4 * step * (a * other.m3 - b * m3);
    m3 += other.m3 + step * step * delta * a * b * (a - b) + 3 * step * (a * other.m2 - b * m2);
    Spread::Merge(other);
  }

  std::optional<double> Result(const std::string& function) const {
    if (m2 == 0) return std::nullopt;
    return function == "skewness" ? std::sqrt(n) * m3 / std::sqrt(m2 * m2 * m2)
                                  : n * m4 / (m2 * m2) - 3;
  }

  double m3 = 0;
  double m4 = 0;
};

// The same for pairs. As in the regr_ functions, y comes first.
struct JointSpread {
  void Add(double y, double x) {
    const double dx = x - mean_x;
    const double dy = y - mean_y;
    mean_x += dx / ++n;
    mean_y += dy / n;
    xy += dy * (x - mean_x);
    xx += dx * (x - mean_x);
    yy += dy * (y - mean_y);
  }

  void Merge(const JointSpread& other) {
    if (other.n == 0) return;
    const double dx = other.mean_x - mean_x;
    const double dy = other.mean_y - mean_y;
    const double share = other.n / (n + other.n);
    mean_x += dx * share;
    mean_y += dy * share;
    xy += other.xy + dx * dy * n * share;
    xx += other.xx + dx * dx * n * share;
    yy += other.yy + dy * dy * n * share;
    n += other.n;
  }

  std::optional<double> Result(const std::string& function) const {
    if (function == "covar_pop") return xy / n;
    if (function == "regr_avgx") return mean_x;
    if (function == "regr_avgy") return mean_y;
    if (function.starts_with("regr_s") && function != "regr_slope") {
      return function == "regr_sxx" ? xx : function == "regr_syy" ? yy : xy;
    }
    if (n == 1) return std::nullopt;
    if (function == "covar_samp") return xy / (n - 1);
    if (function.ends_with("corr")) {
      if (xx * yy != 0) return xy / std::sqrt(xx * yy);
      const Call settings{.on_error = function == "corr" ? OnError::kThrow : OnError::kNull};
      return settings.Fail("DIVIDE_BY_ZERO", "corr of a column that does not vary divides by zero");
    }
    if (xx == 0) return std::nullopt;
    if (function == "regr_r2") return yy == 0 ? 1 : xy * xy / (xx * yy);
    return function == "regr_slope" ? xy / xx : mean_y - xy / xx * mean_x;
  }

  double n = 0;
  double mean_x = 0;
  double mean_y = 0;
  double xy = 0;
  double xx = 0;
  double yy = 0;
};

struct Product {
  void Add(double x, double) { Merge({1, x}); }

  void Merge(const Product& other) {
    n += other.n;
    product *= other.product;
  }

  std::optional<double> Result(const std::string&) const { return product; }

  double n = 0;
  double product = 1;
};

// A state travels as one DOUBLE column for each of its members.
template <class State>
class Moments final : public Aggregator {
 public:
  explicit Moments(std::string function) : function_(std::move(function)) {}

  std::vector<Type> StateTypes() const override {
    return std::vector<Type>(kMembers, TypeId::kDouble);
  }
  void GrowTo(size_t groups) override { states_.resize(std::max(groups, states_.size())); }
  void Clear() override { states_ = std::vector<State>(); }

  void Add(std::span<const Vector> args, const uint32_t* groups, int rows) override {
    const Vector first = args.front().Flatten();
    const Vector last = args.size() == 1 ? first : args.back().Flatten();
    ForEachPresent(first.nulls(), groups, rows, [&](int row, uint32_t group) {
      if (!last.IsNull(row))
        states_[group].Add(first.data<double>()[row], last.data<double>()[row]);
    });
  }

  void Merge(std::span<const Vector> states, const uint32_t* groups, int rows) override {
    ForEachPresent(nullptr, groups, rows, [&](int row, uint32_t group) {
      Members members;
      for (size_t i = 0; i < kMembers; ++i) members[i] = states[i].At<double>(row);
      states_[group].Merge(std::bit_cast<State>(members));
    });
  }

  std::vector<Vector> States(size_t first_group, int count) const override {
    std::vector<Vector> columns;
    for (size_t i = 0; i < kMembers; ++i) {
      auto* out = columns.emplace_back(Vector::Flat(TypeId::kDouble, count))
                      .template mutable_data<double>();
      for (int row = 0; row < count; ++row)
        out[row] = std::bit_cast<Members>(states_[first_group + row])[i];
    }
    return columns;
  }

  Vector Results(size_t first_group, int count) const override {
    Vector results = Vector::Flat(TypeId::kDouble, count);
    for (int row = 0; row < count; ++row) {
      const State& state = states_[first_group + row];
      const std::optional<double> result = state.n == 0 ? std::nullopt : state.Result(function_);
      results.mutable_data<double>()[row] = result.value_or(0);
      if (!result) results.mutable_nulls()[row] = 1;
    }
    return results;
  }

  int64_t bytes() const override { return BytesOf(states_); }

 private:
  static constexpr size_t kMembers = sizeof(State) / sizeof(double);
  using Members = std::array<double, kMembers>;

  const std::string function_;
  std::vector<State> states_;
};

}  // namespace

AggregatorPtr MakeMoments(const AggregateCall& call) {
  if (call.function == "product") return std::make_unique<Moments<Product>>(call.function);
  if (call.function == "skewness" || call.function == "kurtosis")
    return std::make_unique<Moments<Shape>>(call.function);
  if (call.args.size() == 1) return std::make_unique<Moments<Spread>>(call.function);
  return std::make_unique<Moments<JointSpread>>(call.function);
}

}  // namespace minispark::sql
