// The operators +, -, *, /, %, div and pmod, and the signs.
#include <cmath>

#include "common/config.h"
#include "common/sql_settings.h"
#include "executor/sql/functions/calendar.h"
#include "executor/sql/functions/cast.h"
#include "executor/sql/functions/coercion.h"
#include "executor/sql/functions/decimal.h"
#include "executor/sql/functions/families.h"
#include "executor/sql/functions/registry.h"

namespace minispark::sql {
namespace {

// `Wrapped` gives the result modulo the type's range. If that is not the true one, it makes
// `trouble` negative. There is no branch, so that loops over it are vectorized.
struct Plus {
  static constexpr int kSign = 1;
  static auto Exact(auto a, auto b) { return a + b; }
  template <class T>
  static T Wrapped(T a, T b, T& trouble) {
    const auto sum = static_cast<T>(static_cast<uint64_t>(a) + b);
    trouble |= (a ^ sum) & (b ^ sum);
    return sum;
  }
};

struct Minus {
  static constexpr int kSign = -1;
  static auto Exact(auto a, auto b) { return a - b; }
  template <class T>
  static T Wrapped(T a, T b, T& trouble) {
    const auto difference = static_cast<T>(static_cast<uint64_t>(a) - b);
    trouble |= (a ^ b) & (a ^ difference);
    return difference;
  }
};

struct Times {
  static auto Exact(auto a, auto b) { return a * b; }
  template <class T>
  static T Wrapped(T a, T b, T& trouble) {
    T product = 0;
    trouble |= -static_cast<T>(__builtin_mul_overflow(a, b, &product));
    return product;
  }
};

std::nullopt_t Overflowed(const Call& call) {
  if (call.type.is(TypeId::kDecimal))
    return call.Overflow("NUMERIC_VALUE_OUT_OF_RANGE.WITH_SUGGESTION");
  if (!IsInterval(call.type)) {
    const bool small = call.args.size() == 2 && WidthOf(call.type.layout()) < sizeof(int32_t);
    return call.Overflow(small ? "BINARY_ARITHMETIC_OVERFLOW" : "ARITHMETIC_OVERFLOW");
  }
  if (call.on_error == OnError::kNull) return std::nullopt;
  throw SqlError("INTERVAL_ARITHMETIC_OVERFLOW.WITHOUT_SUGGESTION",
                 "The result overflows the type " + call.type.ToString() + ".");
}

bool Wraps(const Call& call) {
  return call.on_error == OnError::kLegacy && call.type.is_integral();
}

std::nullopt_t ByZero(const Call& call) { return call.Fail("DIVIDE_BY_ZERO", "Division by zero"); }
std::nullopt_t RemainderByZero(const Call& call) {
  return call.Fail("REMAINDER_BY_ZERO", "Remainder by zero");
}

template <class Op>
Vector OnPlainNumbers(Call& call) {
  Vector result = call.NewResult();
  const Vector& left = call.args[0];
  const Vector& right = call.args[1];
  if (call.type.is_floating()) {
    VisitFloating(call.type.layout(), [&]<class T>(T) {
      MapPairs<T, T>(left, right, result.mutable_data<T>(),
                     [](T a, T b) { return Op::Exact(a, b); });
    });
    return result;
  }
  VisitInteger(call.type.layout(), [&]<class T>(T) {
    T trouble = 0;
    MapPairs<T, T>(left, right, result.mutable_data<T>(),
                   [&](T a, T b) { return Op::Wrapped(a, b, trouble); });
    if (trouble >= 0 || Wraps(call)) return;
    for (int row = 0; row < call.rows; ++row) {
      T own = 0;
      Op::Wrapped(left.At<T>(row), right.At<T>(row), own);
      if (own >= 0 || result.IsNull(row)) continue;
      Overflowed(call);
      result.mutable_nulls()[row] = 1;
    }
  });
  return result;
}

// The general way: `fn(a, b)` gives the optional digits, and has reported an error of its own.
template <class Fn>
Vector OnEachDecimal(Call& call, const Fn& fn) {
  const int left_scale = call.args[0].type().scale();
  const int right_scale = call.args[1].type().scale();
  for (Vector& arg : call.args) {
    if (arg.type().layout() == Layout::kInt128) continue;
    arg = CastVector(arg, Type::Decimal(Type::kMaxPrecision, arg.type().scale()), call);
  }
  return VisitDecimal(call.type.layout(), [&]<class Out>(Out) {
    return MapRows<Int128, Int128>(call, [&](Int128 a, Int128 b) {
      return std::optional<Out>(fn(Decimal{a, left_scale}, Decimal{b, right_scale}));
    });
  });
}

std::optional<Int128> Checked(const Call& call, std::optional<Int128> digits) {
  return digits ? digits : Overflowed(call);
}

// `fn(a, b)` in the operands' own layouts, for every row. It gives an unsigned number, so that
// what lies under a NULL may overflow.
template <class Fn>
Vector OnAllDecimals(const Call& call, const Fn& fn) {
  Vector result = call.NewResult();
  const Vector& left = call.args[0];
  const Vector& right = call.args[1];
  if (call.type.layout() == Layout::kInt64) {
    MapPairs<int64_t, int64_t>(left, right, result.mutable_data<uint64_t>(), fn);
    return result;
  }
  VisitDecimal(left.type().layout(), [&]<class A>(A) {
    VisitDecimal(right.type().layout(), [&]<class B>(B) {
      MapPairs<A, B>(left, right, result.mutable_data<UInt128>(), fn);
    });
  });
  return result;
}

template <class Op>
Vector AddOrSubtract(Call& call) {
  if (!call.type.is(TypeId::kDecimal)) return OnPlainNumbers<Op>(call);
  const int scale = call.type.scale();
  const auto is_safe = [&](const Vector& arg) {
    const Type& type = arg.type();
    return type.scale() <= scale && type.precision() - type.scale() + scale < call.type.precision();
  };
  if (!is_safe(call.args[0]) || !is_safe(call.args[1])) {
    return OnEachDecimal(call, [&](Decimal a, Decimal b) {
      return Checked(call, AddDecimals(a, {Op::kSign * b.digits, b.scale}, call.type));
    });
  }
  for (Vector& arg : call.args) {
    if (arg.type().scale() != scale) arg = CastVector(arg, call.type, call);
  }
  return OnAllDecimals(call, [](UInt128 a, UInt128 b) { return Op::Exact(a, b); });
}

Vector Multiply(Call& call) {
  if (!call.type.is(TypeId::kDecimal)) return OnPlainNumbers<Times>(call);
  const Type& left = call.args[0].type();
  const Type& right = call.args[1].type();
  if (left.scale() + right.scale() == call.type.scale()) {
    if (left.precision() + right.precision() <= call.type.precision()) {
      return OnAllDecimals(call, [](UInt128 a, UInt128 b) { return a * b; });
    }
    // Whatever the types allow, most values fit 64 bits, and the product of two such has 38 digits.
    uint64_t too_wide = 0;
    Vector products = OnAllDecimals(call, [&](Int128 a, Int128 b) {
      const auto low_a = static_cast<int64_t>(a);
      const auto low_b = static_cast<int64_t>(b);
      too_wide |= (static_cast<int64_t>(a >> 64) ^ (low_a >> 63)) |
                  (static_cast<int64_t>(b >> 64) ^ (low_b >> 63));
      return static_cast<UInt128>(Int128{low_a} * low_b);
    });
    if (too_wide == 0) return products;
  }
  return OnEachDecimal(
      call, [&](Decimal a, Decimal b) { return Checked(call, MultiplyDecimals(a, b, call.type)); });
}

Vector Divide(Call& call) {
  if (call.type.is(TypeId::kDecimal)) {
    return OnEachDecimal(call, [&](Decimal a, Decimal b) {
      return b.digits == 0 ? ByZero(call) : Checked(call, DivideDecimals(a, b, call.type));
    });
  }
  return MapRows<double, double>(
      call, [&](double a, double b) { return b == 0 ? ByZero(call) : std::optional(a / b); });
}

Vector DivideWhole(Call& call) {
  if (call.args[0].type().is(TypeId::kDecimal)) {
    const Type whole = Type::Decimal(Type::kMaxPrecision, 0);
    return OnEachDecimal(call, [&](Decimal a, Decimal b) -> std::optional<Int128> {
      if (b.digits == 0) return ByZero(call);
      const std::optional<Int128> quotient = WholeQuotient(a, b, whole);
      return quotient && (FitsInt64(*quotient) || Wraps(call)) ? quotient : Overflowed(call);
    });
  }
  return MapRows<int64_t, int64_t>(call, [&](int64_t a, int64_t b) -> std::optional<int64_t> {
    if (b == 0) return ByZero(call);
    if (a == INT64_MIN && b == -1) return Wraps(call) ? std::optional(a) : Overflowed(call);
    return a / b;
  });
}

Vector Remainder(Call& call) {
  const bool positive = call.expr->name == "pmod";
  if (call.type.is(TypeId::kDecimal)) {
    const int scale = call.type.scale();
    return OnEachDecimal(call, [&](Decimal a, Decimal b) -> std::optional<Int128> {
      if (b.digits == 0) return RemainderByZero(call);
      const std::optional<Int128> rest = DecimalRemainder(a, b, call.type);
      const bool shifts = positive && rest && *rest < 0 && b.digits > 0;
      return Checked(call, shifts ? AddDecimals({*rest, scale}, b, call.type) : rest);
    });
  }
  const auto run = [&]<class T>(T) {
    return MapRows<T, T>(call, [&](T a, T b) -> std::optional<T> {
      if (b == 0) return RemainderByZero(call);
      if constexpr (std::is_floating_point_v<T>) {
        const T rest = std::fmod(a, b);
        return positive && rest < 0 ? std::fmod(rest + b, b) : rest;
      } else {
        const T rest = b == -1 ? 0 : a % b;
        return positive && rest < 0 && b > 0 ? rest + b : rest;
      }
    });
  };
  return call.type.is_floating() ? VisitFloating(call.type.layout(), run)
                                 : VisitInteger(call.type.layout(), run);
}

// Both `negative` and `abs`.
Vector ChangeSign(Call& call) {
  const bool always = call.expr->name == "negative";
  if (call.type.is_floating()) {
    return VisitFloating(call.type.layout(), [&]<class T>(T) {
      return MapAll<T, T>(call, [=](T number) { return always ? -number : std::abs(number); });
    });
  }
  const auto run = [&]<class T>(T) {
    return MapRows<T>(call, [&](T number) -> std::optional<T> {
      T negated = 0;
      if (__builtin_sub_overflow(T{0}, number, &negated) && !Wraps(call)) return Overflowed(call);
      return always || number < 0 ? negated : number;
    });
  };
  return call.type.layout() == Layout::kInt128 ? run(Int128{})
                                               : VisitInteger(call.type.layout(), run);
}

template <class Interval, bool kDivide>
std::optional<Interval> ScaleInterval(Call& call, Interval interval, double factor) {
  using Amount = typename row_types::Of<Interval>::Element;
  if (kDivide && factor == 0) {
    if (call.on_error == OnError::kNull) return std::nullopt;
    throw SqlError("INTERVAL_DIVIDED_BY_ZERO",
                   "An interval is divided by zero. Use try_divide to get NULL.");
  }
  const long double amount = std::bit_cast<Amount>(interval);
  const long double result = std::round(kDivide ? amount / factor : amount * factor);
  if (!(std::abs(result) <= std::numeric_limits<Amount>::max())) return Overflowed(call);
  return Interval{static_cast<Amount>(result)};
}

// Without a loss of precision allowed, the whole part and the scale share the excess digits.
Type QuotientKeepingScale(int whole, int scale) {
  whole = std::min(whole, Type::kMaxPrecision);
  scale = std::min(scale, Type::kMaxPrecision);
  const int excess = whole + scale - Type::kMaxPrecision;
  return excess > 0 ? Type::Decimal(Type::kMaxPrecision, scale - excess / 2 - 1)
                    : Type::Decimal(whole + scale, scale);
}

Type DecimalResult(const Binding& call) {
  const std::string& name = call.name;
  const Type& a = call.type(0);
  const Type& b = call.type(1);
  const bool may_round = call.config.Flag(settings::kAllowPrecisionLoss);
  const auto fitted = may_round ? AdjustedDecimal : BoundedDecimal;
  const int whole_a = a.precision() - a.scale();
  const int whole_b = b.precision() - b.scale();
  const int scale = std::max(a.scale(), b.scale());
  if (name == "+" || name == "-") return fitted(std::max(whole_a, whole_b) + scale + 1, scale);
  if (name == "*") return fitted(a.precision() + b.precision() + 1, a.scale() + b.scale());
  if (name != "/") return fitted(std::min(whole_a, whole_b) + scale, scale);
  const int quotient_scale = std::max(6, a.scale() + b.precision() + 1);
  if (!may_round) return QuotientKeepingScale(whole_a + b.scale(), quotient_scale);
  return AdjustedDecimal(whole_a + b.scale() + quotient_scale, quotient_scale);
}

// Casts the operands and gives the result's type. Decimals keep their own types.
Type MatchNumbers(Binding& call) {
  for (size_t i = 0; i < 2; ++i) {
    if (call.type(i).is(TypeId::kString) && !(call.ansi() && call.type(1 - i).is_integral())) {
      call.Expect(i, TypeId::kDouble);
    }
  }
  std::optional<Type> type = OperandType(*call.args[0], *call.args[1], call.ansi());
  if (!type) call.Mismatch("BINARY_OP_DIFF_TYPES", "the operands have no common type");
  if (type->is(TypeId::kNull)) type = TypeId::kDouble;
  if (!type->is_numeric() && !IsInterval(*type)) {
    call.Mismatch("BINARY_OP_WRONG_TYPE", "the operands must be numbers");
  }
  const bool decimal = type->is(TypeId::kDecimal);
  if (call.name == "/" && !decimal && !IsInterval(*type)) type = TypeId::kDouble;
  for (ExprPtr& arg : call.args) {
    arg = call.Cast(arg, decimal && !arg->type.is(TypeId::kNull) ? DecimalTypeOf(*arg) : *type);
  }
  return decimal ? DecimalResult(call) : *type;
}

ExprPtr ResolveOnNumbers(Binding& call) {
  const Type type = MatchNumbers(call);
  if (IsInterval(type)) call.Mismatch("BINARY_OP_WRONG_TYPE", "the operands must be numbers");
  return call.name == "*" ? call.MakeStrict(type) : call.Make(type);
}

ExprPtr ResolveShift(Binding& call, const ExprPtr& time, const ExprPtr& amount) {
  const Type& type = amount->type;
  const bool date = time->type.is(TypeId::kDate);
  if (date && !IsAnyInterval(type)) {
    return call.Resolve(call.name == "+" ? "date_add" : "date_sub", {time, amount});
  }
  const ExprPtr step = call.name == "+" ? amount : Fold(call.Resolve("negative", {amount}));
  if (date && type.is(TypeId::kDayTimeInterval) && type.last_unit() == 0) {
    return call.Resolve("date_add", {time, call.Cast(step, TypeId::kInt)});
  }
  const bool as_is = IsDatetime(time->type) && (!date || !type.is(TypeId::kDayTimeInterval));
  const ExprPtr shifted =
      call.Resolve("$shift_time", {as_is ? time : call.Cast(time, TypeId::kTimestamp), step});
  return time->type.is(TypeId::kString) ? call.Cast(shifted, TypeId::kString) : shifted;
}

ExprPtr ResolveTimeDifference(Binding& call) {
  const Type type = call.UnifyAll();
  if (!type.is(TypeId::kDate)) {
    for (ExprPtr& arg : call.args) arg = call.Cast(arg, TypeId::kTimestampNtz);
    return call.MakeStrict(TypeId::kDayTimeInterval);
  }
  return call.Cast(call.Resolve("datediff", call.args),
                   Type::Interval(TypeId::kDayTimeInterval, 0, 0));
}

ExprPtr ResolveAddOrSubtract(Binding& call) {
  const auto shifts = [](const Type& time, const Type& amount) {
    if (IsAnyInterval(amount)) return IsDatetime(time) || time.is(TypeId::kString);
    return time.is(TypeId::kDate) && amount.is_integral() && !amount.is(TypeId::kLong);
  };
  const bool plus = call.name == "+";
  if (shifts(call.type(0), call.type(1))) return ResolveShift(call, call.args[0], call.args[1]);
  if (plus && shifts(call.type(1), call.type(0)))
    return ResolveShift(call, call.args[1], call.args[0]);
  if (IsDatetime(call.type(0)) || IsDatetime(call.type(1))) {
    if (!plus) return ResolveTimeDifference(call);
    for (size_t i = 0; i < 2; ++i) {
      if (call.type(i).is(TypeId::kNull)) return NullLiteral(call.type(1 - i));
    }
  }
  if (call.type(0).is(TypeId::kCalendarInterval) || call.type(1).is(TypeId::kCalendarInterval)) {
    return call.MakeByOverload();
  }
  return call.MakeStrict(MatchNumbers(call));
}

ExprPtr ResolveMultiplyOrDivide(Binding& call) {
  if (call.name == "*" && IsAnyInterval(call.type(1))) std::swap(call.args[0], call.args[1]);
  return IsAnyInterval(call.type(0)) ? call.MakeByOverload() : ResolveOnNumbers(call);
}

ExprPtr ResolveDivideWhole(Binding& call) {
  const Type type = MatchNumbers(call);
  if (type.is_floating())
    call.Mismatch("BINARY_OP_WRONG_TYPE", "the operands must be integers or decimals");
  for (ExprPtr& arg : call.args) {
    if (IsInterval(type))
      arg = call.Cast(call.Cast(arg, type.id()), Type::Decimal(Type::kMaxPrecision, 6));
    if (type.is_integral()) arg = call.Cast(arg, TypeId::kLong);
  }
  return call.Make(TypeId::kLong);
}

ExprPtr ResolveSign(Binding& call) {
  if (call.type(0).is(TypeId::kCalendarInterval) && call.name != "abs") {
    return call.name == "positive" ? call.args[0] : call.MakeByOverload();
  }
  if (!IsInterval(call.type(0))) call.ExpectNumber(0);
  return call.name == "positive" ? call.args[0] : call.MakeStrict(call.type(0));
}

}  // namespace

void RegisterArithmetic(FunctionRegistry& registry) {
  registry.Add("+", 2, 2, ResolveAddOrSubtract, AddOrSubtract<Plus>);
  registry.Add("-", 2, 2, ResolveAddOrSubtract, AddOrSubtract<Minus>);
  registry.Add("*", 2, 2, ResolveMultiplyOrDivide, Multiply);
  registry.AddScalar<ScaleInterval<Months, false>>("*");
  registry.AddScalar<ScaleInterval<Duration, false>>("*");
  registry.Add("/", 2, 2, ResolveMultiplyOrDivide, Divide);
  registry.AddScalar<ScaleInterval<Months, true>>("/");
  registry.AddScalar<ScaleInterval<Duration, true>>("/");
  registry.Add("div", 2, 2, ResolveDivideWhole, DivideWhole);
  registry.Add("%", 2, 2, ResolveOnNumbers, Remainder);
  registry.Add("pmod", 2, 2, ResolveOnNumbers, Remainder);
  registry.Add("negative", 1, 1, ResolveSign, ChangeSign);
  registry.Add("abs", 1, 1, ResolveSign, ChangeSign);
  registry.Add("positive", 1, 1, ResolveSign);
  registry.AddAlias("mod", "%");
  registry.AddTry("try_add", "+");
  registry.AddTry("try_subtract", "-");
  registry.AddTry("try_multiply", "*");
  registry.AddTry("try_divide", "/");
  registry.AddTry("try_mod", "%");
}

}  // namespace minispark::sql
