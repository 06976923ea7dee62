// The small functions from which the API builds operations out of other operations.
#pragma once

#include <cmath>
#include <limits>

#include "common/serialization/order.h"
#include "executor/rdd/combiners.h"
#include "executor/rdd/partition_kernels.h"

namespace minispark {

// Orders values field by field, so a std::map tells apart the same keys as a shuffle does.
struct Less {
  template <class T>
  bool operator()(const T& a, const T& b) const {
    return internal::Compare<false>(a, b) < 0;
  }
};

// What `Stats` gives. With no rows, all but `count` and `sum` are NaN.
struct Statistics {
  double Variance() const { return squared_deviations / count; }
  double SampleVariance() const { return squared_deviations / (count > 0 ? count - 1 : 0); }
  double Stdev() const { return std::sqrt(Variance()); }
  double SampleStdev() const { return std::sqrt(SampleVariance()); }

  int64_t count = 0;
  double sum = 0;
  double mean = std::numeric_limits<double>::quiet_NaN();
  double min = std::numeric_limits<double>::quiet_NaN();
  double max = std::numeric_limits<double>::quiet_NaN();
  // From the mean, summed.
  double squared_deviations = 0;
};

namespace internal {

struct Nothing {};

struct First {
  const auto& operator()(const auto& row) const { return row.first; }
};
struct Second {
  const auto& operator()(const auto& row) const { return row.second; }
};
struct KeepFirst {
  void operator()(auto& /*kept*/, const auto& /*other*/) const {}
};

template <class V>
struct PairWith {
  template <class T>
  std::pair<T, V> operator()(const T& row) const {
    return {row, value};
  }
  V value;
};

struct DropValue {
  template <class K, class V>
  std::pair<K, Nothing> operator()(const std::pair<K, V>& row) const {
    return {row.first, {}};
  }
};

// On the two groups of a cogroup.
struct FirstUnlessSecond {
  auto operator()(const auto& groups) const {
    return groups.second.empty() ? groups.first : decltype(groups.first)();
  }
};
struct KeyIfInBoth {
  auto operator()(const auto& row) const {
    const bool in_both = !row.second.first.empty() && !row.second.second.empty();
    return in_both ? std::optional(row.first) : std::nullopt;
  }
};

// Keys the rows of neighbouring partitions alike.
struct KeyByNeighbourhood {
  template <class T>
  void operator()(int partition, Rows<T>& rows, Emit<std::pair<int, T>>& emit) const {
    for (const T& row : rows) emit({partition / width, row});
  }
  int width;
};

template <class U>
struct ConvertTo {
  U operator()(const auto& row) const { return U(row); }
};

// `kSign` is -1 for the least and 1 for the greatest.
template <int kSign>
struct KeepExtreme {
  template <class T>
  void operator()(T& best, const T& row) const {
    if (Compare(row, best) * kSign > 0) best = row;
  }
};

[[noreturn]] void ThrowSumOverflow();

struct CheckedSum {
  template <class Total>
  void operator()(Total& total, const auto& value) const {
    if constexpr (std::is_integral_v<Total>) {
      if (__builtin_add_overflow(total, +value, &total)) ThrowSumOverflow();
    } else {
      total += value;
    }
  }
};

// Merges by the pairwise formula of Chan, Golub and LeVeque, which does not cancel.
struct AddToStatistics {
  void operator()(Statistics& total, const Statistics& part) const {
    if (total.count == 0 || part.count == 0) {
      if (total.count == 0) total = part;
      return;
    }
    const double share = static_cast<double>(part.count) / (total.count + part.count);
    const double gap = part.mean - total.mean;
    total.squared_deviations += part.squared_deviations + gap * gap * total.count * share;
    total.mean += gap * share;
    total.count += part.count;
    total.sum += part.sum;
    KeepExtreme<-1>()(total.min, part.min);
    KeepExtreme<1>()(total.max, part.max);
  }
  void operator()(Statistics& total, double value) const {
    (*this)(total, Statistics{1, value, value, value, value, 0});
  }
};

struct ToVector {
  template <class T>
  auto operator()(int /*partition*/, Rows<T>& rows) const {
    return std::optional(std::vector<T>(rows.begin(), rows.end()));
  }
};

struct KeyEquals {
  template <class Key>
  bool operator()(const Key& wanted, const auto& row) const {
    return Compare<false>(wanted, row.first) == 0;
  }
};

// The rest are for `Adapted`.

template <class Adapter, class F>
auto Adapt(F function) {
  return Adapted<Adapter, F>{std::move(function)};
}

struct WithoutIndex {
  template <class F, class... Args>
  static auto Call(F& function, int /*partition*/, Args&... args)
      -> std::invoke_result_t<F&, Args&...> {
    return function(args...);
  }
};

struct OnValue {
  template <class F, class K, class V>
  static std::pair<K, ResultOf<F, V>> Call(F& function, const std::pair<K, V>& row) {
    return {row.first, ToRow(std::invoke(function, row.second))};
  }
};

struct WithKey {
  template <class F, class T>
  static std::pair<ResultOf<F, T>, T> Call(F& key_of, const T& row) {
    return {ToRow(std::invoke(key_of, row)), row};
  }
};

struct DiscardingRow {
  template <class F, class T>
  static bool Call(F& function, const T& row) {
    std::invoke(function, row);
    return false;
  }
};

struct DiscardingPartition {
  template <class F, class T>
  static std::optional<bool> Call(F& function, int /*partition*/, Rows<T>& rows) {
    function(rows);
    return std::nullopt;
  }
};

}  // namespace internal
}  // namespace minispark
