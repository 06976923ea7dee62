#include <charconv>
#include <cmath>
#include <numbers>

#include "executor/sql/functions/cast.h"
#include "executor/sql/functions/coercion.h"
#include "executor/sql/functions/decimal.h"
#include "executor/sql/functions/registry.h"
#include "executor/sql/functions/strict_math.h"

namespace minispark::sql {
namespace {

using std::numbers::pi;

// The functions from one DOUBLE to another share a kernel. Up to `floor`, they give NULL.
struct RealFunction {
  const char* name;
  double (*fn)(double);
  double floor = std::numeric_limits<double>::quiet_NaN();
};

constexpr RealFunction kRealFunctions[] = {
    {"acos", std::acos},
    {"acosh", std::acosh},
    {"asin", std::asin},
    {"asinh", std::asinh},
    {"atan", std::atan},
    {"atanh", std::atanh},
    {"cbrt", [](double x) { return static_cast<double>(cbrtl(x)); }},
    {"cos", std::cos},
    {"cosh", StrictCosh},
    {"exp", StrictExp},
    {"expm1", std::expm1},
    {"rint", std::rint},
    {"sin", std::sin},
    {"sinh", std::sinh},
    {"sqrt", std::sqrt},
    {"tan", std::tan},
    {"tanh", std::tanh},
    {"ln", StrictLog, 0},
    {"log10", StrictLog10, 0},
    {"log1p", std::log1p, -1},
    {"log2", [](double x) { return StrictLog(x) / std::numbers::ln2; }, 0},
    {"cot", [](double x) { return 1 / std::tan(x); }},
    {"csc", [](double x) { return 1 / std::sin(x); }},
    {"sec", [](double x) { return 1 / std::cos(x); }},
    {"degrees", [](double x) { return x * (180 / pi); }},
    {"radians", [](double x) { return x * (pi / 180); }},
    {"signum", [](double x) { return x > 0   ? 1
                                     : x < 0 ? -1
                                             : x; }}};

// In months or in seconds.
ExprPtr AmountOf(const Binding& call, const ExprPtr& interval) {
  return call.Cast(call.Cast(interval, interval->type.id()), Type::Decimal(Type::kMaxPrecision, 6));
}

ExprPtr ResolveReal(Binding& call) {
  if (call.name == "signum" && IsInterval(call.type(0)))
    call.args[0] = AmountOf(call, call.args[0]);
  call.Expect(0, TypeId::kDouble);
  return call.Make(TypeId::kDouble);
}

Vector ApplyReal(Call& call) {
  const RealFunction* function = kRealFunctions;
  while (function->name != call.expr->name) ++function;
  return MapRows<double>(call, [=](double x) {
    return x <= function->floor ? std::nullopt : std::optional(function->fn(x));
  });
}

double Power(double base, double exponent) {
  // Java, unlike C, leaves 1 to an undefined or infinite power undefined.
  if (std::abs(base) == 1 && !std::isfinite(exponent))
    return std::numeric_limits<double>::quiet_NaN();
  return std::pow(base, exponent);
}

double Atan2(double y, double x) { return std::atan2(y + 0.0, x + 0.0); }
double Hypot(double a, double b) { return std::hypot(a, b); }

std::optional<double> Log(double base, double x) {
  if (base <= 0 || x <= 0) return std::nullopt;
  return StrictLog(x) / StrictLog(base);
}

ExprPtr ResolveLog(Binding& call) {
  return call.args.size() == 1 ? call.Resolve("ln", call.args) : call.MakeByOverload();
}

// NULL outside [0, 20], as in Spark: 21! does not fit in a BIGINT.
std::optional<int64_t> Factorial(int32_t n) {
  if (n < 0 || n > 20) return std::nullopt;
  int64_t product = 1;
  for (int32_t i = 2; i <= n; ++i) product *= i;
  return product;
}

std::optional<int64_t> WidthBucket(double value, double first, double last, int64_t buckets) {
  if (buckets <= 0 || buckets == INT64_MAX || std::isnan(value) || first == last ||
      !std::isfinite(first) || !std::isfinite(last)) {
    return std::nullopt;
  }
  if (first < last ? value < first : value > first) return 0;
  if (first < last ? value >= last : value <= last) return buckets + 1;
  return Saturate<int64_t>(static_cast<double>(buckets) * (value - first) / (last - first)) + 1;
}

ExprPtr ResolveWidthBucket(Binding& call) {
  if (IsInterval(call.type(0))) {
    const TypeId interval = call.type(0).id();
    for (size_t i = 0; i < 3; ++i) {
      call.Expect(i, interval);
      call.args[i] = AmountOf(call, call.args[i]);
    }
  }
  return call.MakeByOverload();
}

enum class Rounding { kHalfUp, kHalfEven, kCeiling, kFloor };

// `number` without its last `dropped` digits.
Int128 DropDigits(Int128 number, int dropped, Rounding rounding) {
  if (dropped <= 0) return number;
  const bool all = dropped > Type::kMaxPrecision;
  const Int128 kept = all ? 0 : number / kPowersOfTen[dropped];
  const Int128 rest = all ? number : number - kept * kPowersOfTen[dropped];
  if (rounding == Rounding::kCeiling) return kept + (rest > 0);
  if (rounding == Rounding::kFloor) return kept - (rest < 0);
  if (all) return 0;
  const Int128 excess = (rest < 0 ? -rest : rest) - kPowersOfTen[dropped] / 2;
  const bool away = excess > 0 || (excess == 0 && (rounding == Rounding::kHalfUp || kept % 2 != 0));
  return !away ? kept : rest < 0 ? kept - 1 : kept + 1;
}

// By its shortest spelling, so that 1.005 rounds up to 1.01.
double RoundReal(double number, int scale, Rounding rounding) {
  if (!std::isfinite(number)) return number;
  char buffer[32];
  std::string text(
      buffer, std::to_chars(buffer, std::end(buffer), number, std::chars_format::scientific).ptr);
  std::erase(text, '.');
  const size_t e = text.find('e');
  const int own_scale =
      static_cast<int>(e - 1 - std::signbit(number) - *ParseInteger(text.substr(e + 1)));
  if (own_scale <= scale) return number + 0.0;
  const Int128 kept = DropDigits(*ParseInteger(text.substr(0, e)), own_scale - scale, rounding);
  if (scale >= 0 && scale <= Type::kMaxPrecision) return ToDouble({kept, scale});
  return *ParseDouble(std::to_string(static_cast<int64_t>(kept)) + "e" + std::to_string(-scale));
}

template <Rounding kRounding>
Vector Round(Call& call) {
  // No type has digits this far from the point.
  constexpr int kFarthest = 400;
  if (call.args[1].IsNull(0)) return Vector::Nulls(call.type, call.rows);
  const int scale = std::clamp(call.args[1].At<int32_t>(0), -kFarthest, kFarthest);
  const Type result = call.type;
  const bool real = result.is_floating();
  const int own_scale = call.args[0].type().scale();
  const Type wide = real ? TypeId::kDouble : Type::Decimal(Type::kMaxPrecision, result.scale());
  Call step{.type = wide, .rows = call.rows};
  step.args = {
      CastVector(call.args[0], real ? wide : Type::Decimal(Type::kMaxPrecision, own_scale), call)};
  if (real) {
    return CastVector(
        MapRows<double>(step, [&](double x) { return RoundReal(x, scale, kRounding); }), result,
        call);
  }
  const Vector rounded = MapRows<Int128>(step, [&](Int128 digits) -> std::optional<Int128> {
    const std::optional<Int128> value = Rescale(
        {DropDigits(digits, own_scale - scale, kRounding), std::min(scale, own_scale)}, wide);
    const Int128 limit = Int128{1} << (8 * std::min<size_t>(8, WidthOf(result.layout())) - 1);
    const bool fits = value && (!result.is_integral() || call.on_error == OnError::kLegacy ||
                                (*value >= -limit && *value < limit));
    return fits ? value : call.Overflow();
  });
  return CastVector(rounded, result, call);
}

ExprPtr ResolveRound(Binding& call) {
  if (call.args.size() == 1) call.args.push_back(IntLiteral(0));
  const Type type = call.ExpectNumber(0);
  const auto scale = static_cast<int>(
      std::max<Int128>(call.ExpectConstant(1, TypeId::kInt).integer(), -Type::kMaxPrecision));
  if (!type.is(TypeId::kDecimal)) return call.Make(type);
  const int whole = type.precision() - type.scale() + 1;
  if (scale < 0) return call.Make(BoundedDecimal(std::max(whole, 1 - scale), 0));
  return call.Make(
      BoundedDecimal(whole + std::min(scale, type.scale()), std::min(scale, type.scale())));
}

int64_t Ceil(double number) { return Saturate<int64_t>(std::ceil(number)); }
int64_t Floor(double number) { return Saturate<int64_t>(std::floor(number)); }

ExprPtr ResolveCeilOrFloor(Binding& call) {
  const Type type = call.ExpectNumber(0);
  if (call.args.size() == 2) {
    call.Expect(0, type.is(TypeId::kDouble)  ? Type::Decimal(30, 15)
                   : type.is(TypeId::kFloat) ? Type::Decimal(14, 7)
                                             : DecimalTypeOf(type));
    return ResolveRound(call);
  }
  if (type.is_floating()) return call.MakeByOverload();
  if (type.is_integral()) return call.Cast(call.args[0], TypeId::kLong);
  return type.scale() == 0 ? call.args[0] : ResolveRound(call);
}

}  // namespace

void RegisterMathFunctions(FunctionRegistry& registry) {
  for (const RealFunction& function : kRealFunctions)
    registry.Add(function.name, 1, 1, ResolveReal, ApplyReal);
  registry.AddScalar<Power>("power");
  registry.AddScalar<Atan2>("atan2");
  registry.AddScalar<Hypot>("hypot");
  registry.AddScalar<Log>("log");
  registry.Add("log", 1, 2, ResolveLog);
  registry.AddScalar<Factorial>("factorial");
  registry.AddScalar<WidthBucket>("width_bucket");
  registry.Add("width_bucket", 4, 4, ResolveWidthBucket);
  registry.Add("pi", 0, 0, [](Binding&) { return DoubleLiteral(pi); });
  registry.Add("e", 0, 0, [](Binding&) { return DoubleLiteral(std::numbers::e); });
  registry.Add("round", 1, 2, ResolveRound, Round<Rounding::kHalfUp>);
  registry.Add("bround", 1, 2, ResolveRound, Round<Rounding::kHalfEven>);
  registry.Add("ceil", 1, 2, ResolveCeilOrFloor, Round<Rounding::kCeiling>);
  registry.AddScalar<Ceil>("ceil");
  registry.Add("floor", 1, 2, ResolveCeilOrFloor, Round<Rounding::kFloor>);
  registry.AddScalar<Floor>("floor");
  registry.AddAlias("ceiling", "ceil");
  registry.AddAlias("pow", "power");
  registry.AddAlias("sign", "signum");
}

}  // namespace minispark::sql
