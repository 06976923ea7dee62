// What a scalar function's kernel gets, and the loops that kernels share.
#pragma once

#include <limits>
#include <optional>
#include <string>

#include "common/columnar/sql_error.h"
#include "common/columnar/vector.h"
#include "executor/sql/expr.h"
#include "executor/sql/functions/text_conversion.h"

namespace minispark::sql {

// What overflow, division by zero and bad input do.
enum class OnError : uint8_t {
  kThrow,
  // ANSI mode is off: integers wrap around, and the rest gives NULL.
  kLegacy,
  kNull,
};

// The settings that a call depends on. They travel as the `value` of its expression.
struct CallSettings {
  static CallSettings Of(const Expr& call);
  Value ToValue() const;

  OnError on_error = OnError::kThrow;
  // Empty for a call that touches no TIMESTAMP.
  std::string zone;
};

class LambdaRunner {
 public:
  // The lambda that is argument `place`, once for each of `rows`: these are the call's rows whose
  // columns it sees. The parameters are as long as `rows`, and there may be more than it takes.
  virtual Vector Run(size_t place, std::span<const Vector> parameters, Indexes rows) = 0;

 protected:
  ~LambdaRunner() = default;
};

// One call in one task, with the arguments of the batch at hand.
struct Call {
  // Throws, or gives NULL, as `on_error` says.
  std::nullopt_t Fail(const char* condition, const std::string& message) const;
  std::nullopt_t Overflow(const char* condition = "ARITHMETIC_OVERFLOW") const;

  // A flat result that is NULL wherever an argument is. The rest is yet to be written.
  Vector NewResult() const;

  // Empty. A function may build its text here, and return a view of it.
  std::string& Scratch() {
    scratch.clear();
    return scratch;
  }

  // What the kernel keeps between batches. It must always ask for the same T.
  template <class T>
  T& State() {
    if (state == nullptr) state = std::make_shared<T>();
    return *static_cast<T*>(state.get());
  }

  // `make(key)`, made anew only when the key differs from the last one: a compiled pattern, say.
  template <class Make>
  auto& Remembered(std::string_view key, const Make& make) {
    auto& last = State<std::optional<decltype(make(key))>>();
    if (!last || key != state_key) {
      last.emplace(make(key));
      state_key = key;
    }
    return *last;
  }

  // Of the result.
  Type type;
  OnError on_error = OnError::kThrow;
  TimeZone zone;
  ExprPtr expr;

  // At least one.
  int rows = 0;
  // Flat or constant, and not all constant. That of a lambda is unset.
  std::vector<Vector> args;
  LambdaRunner* lambdas = nullptr;
  int partition = 0;

  std::string scratch;
  std::string state_key;
  std::shared_ptr<void> state;
};

// Gives a vector of the call's type and rows, in any encoding.
using Kernel = Vector (*)(Call& call);

// Makes `result` NULL wherever `source`, which is flat or constant, is.
void AddNullsOf(const Vector& source, Vector& result);

// `out[row] = fn(a[row], b[row])` for every row, NULL or not, in loops that can be vectorized.
template <class A, class B, class Out, class Fn>
void MapPairs(const Vector& a, const Vector& b, Out* __restrict out, const Fn& fn) {
  const A* __restrict left = a.data<A>();
  const B* __restrict right = b.data<B>();
  const int rows = a.size();
  if (a.is_constant()) {
    const A only = left[0];
    for (int row = 0; row < rows; ++row) out[row] = fn(only, right[row]);
  } else if (b.is_constant()) {
    const B only = right[0];
    for (int row = 0; row < rows; ++row) out[row] = fn(left[row], only);
  } else {
    for (int row = 0; row < rows; ++row) out[row] = fn(left[row], right[row]);
  }
}

// The same for a call's only argument. For what cannot fail, whatever lies under a NULL.
template <class In, class Out, class Fn>
Vector MapAll(const Call& call, const Fn& fn) {
  Vector result = call.NewResult();
  const In* __restrict in = call.args[0].data<In>();
  Out* __restrict out = result.mutable_data<Out>();
  for (int row = 0, rows = call.rows; row < rows; ++row) out[row] = fn(in[row]);
  return result;
}

// As VisitLayout, for a layout that is known to be of int8_t to int64_t.
template <class Visit>
decltype(auto) VisitInteger(Layout layout, const Visit& visit) {
  if (layout == Layout::kInt8) return visit(int8_t{});
  if (layout == Layout::kInt16) return visit(int16_t{});
  return layout == Layout::kInt32 ? visit(int32_t{}) : visit(int64_t{});
}

template <class Visit>
decltype(auto) VisitFloating(Layout layout, const Visit& visit) {
  return layout == Layout::kFloat ? visit(float{}) : visit(double{});
}

template <class Visit>
decltype(auto) VisitDecimal(Layout layout, const Visit& visit) {
  return layout == Layout::kInt64 ? visit(int64_t{}) : visit(Int128{});
}

// SQL's comparisons, in which NaN equals itself and is the greatest number.
template <class T>
bool SqlEqual(const T& a, const T& b) {
  if constexpr (std::is_floating_point_v<T>) {
    return (a == b) | (__builtin_isnan(a) & __builtin_isnan(b));
  } else {
    return a == b;
  }
}

template <class T>
bool SqlLess(const T& a, const T& b) {
  if constexpr (std::is_floating_point_v<T>) {
    return !(a >= b) & !__builtin_isnan(a);
  } else {
    return a < b;
  }
}

}  // namespace minispark::sql
