#include <cmath>
#include <numbers>

#include "executor/sql/functions/cast.h"
#include "executor/sql/functions/coercion.h"
#include "executor/sql/functions/families.h"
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
  registry.AddAlias("pow", "power");
  registry.AddAlias("sign", "signum");
}

}  // namespace minispark::sql
