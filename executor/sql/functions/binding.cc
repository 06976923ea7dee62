#include <absl/strings/ascii.h>

#include <algorithm>
#include <numeric>

#include "common/config.h"
#include "common/letters.h"
#include "common/sql_settings.h"
#include "executor/sql/evaluator.h"
#include "executor/sql/functions/coercion.h"
#include "executor/sql/functions/registry.h"

namespace minispark::sql {
namespace {

std::string Quoted(const Type& type) { return '"' + absl::AsciiStrToUpper(type.ToString()) + '"'; }

// A variant may hold a timestamp.
bool NeedsZone(const Type& type) {
  return Contains(type, TypeId::kTimestamp) || Contains(type, TypeId::kVariant);
}

// What a constant such as 'today' stands for in a cast to a date or time. Null for any other.
ExprPtr NamedMoment(const Binding& cast, const Expr& text) {
  if (text.kind != Expr::Kind::kLiteral || !text.type.is(TypeId::kString)) return nullptr;
  const std::string word = Lower(TrimBlanks(text.value.bytes()));
  if (word == "now") return cast.Resolve("now", {});
  if (word == "epoch") return MakeLiteral(TypeId::kDate, Value::Integer(0));
  if (word != "yesterday" && word != "today" && word != "tomorrow") return nullptr;
  const int days = word == "today" ? 0 : word == "tomorrow" ? 1 : -1;
  return Fold(cast.Resolve("date_add", {cast.Resolve("current_date", {}), IntLiteral(days)}));
}

ExprPtr MakeCast(const Binding& settings, const ExprPtr& expr, const Type& to) {
  if (expr->type == to) return expr;
  const Binding cast{"cast", {expr}, settings.config, settings.on_error};
  if (expr->type.is_floating() && !to.is_floating()) return cast.Make(to);
  if (Contains(expr->type, TypeId::kVariant) || Contains(to, TypeId::kCalendarInterval)) {
    return cast.Make(WithNullableChildren(to));
  }
  return cast.MakeStrict(cast.on_error == OnError::kThrow ? to : WithNullableChildren(to));
}

}  // namespace

const Config& DefaultConfig() {
  static const Config kConfig;
  return kConfig;
}

Binding Bind(std::string name, Exprs args, const Config& config) {
  const bool ansi = config.Flag(settings::kAnsi);
  return {std::move(name), std::move(args), config, ansi ? OnError::kThrow : OnError::kLegacy};
}

bool Binding::ansi() const { return config.Flag(settings::kAnsi); }

std::string Binding::zone() const {
  return TimeZone::PortableName(config.Text(settings::kTimeZone));
}

ExprPtr Binding::Cast(const ExprPtr& expr, const Type& to) const {
  const ExprPtr cast = MakeCast(*this, expr, to);
  return expr->kind == Expr::Kind::kLiteral ? Fold(cast) : cast;
}

void Binding::Expect(size_t place, const Type& to) {
  if (!CanCastImplicitly(type(place), to)) Reject(place, "of the type " + Quoted(to));
  args[place] = Cast(args[place], to);
}

const Type& Binding::ExpectNested(size_t place, TypeId id) {
  const bool array = id == TypeId::kArray;
  if (type(place).is(TypeId::kNull) && id != TypeId::kStruct) {
    args[place] = NullLiteral(array ? Type::Array({}) : Type::Map({}, {}));
  }
  if (!type(place).is(id))
    Reject(place, array ? "an array" : id == TypeId::kMap ? "a map" : "a struct");
  return type(place);
}

const Type& Binding::ExpectNumber(size_t place) {
  if (!type(place).is_numeric()) Expect(place, TypeId::kDouble);
  return type(place);
}

void Binding::ExpectOrderable(size_t place) const {
  if (!IsOrderable(type(place))) {
    Mismatch("INVALID_ORDERING_TYPE", "values of " + Quoted(type(place)) + " cannot be compared");
  }
}

Type Binding::Unify(const std::vector<size_t>& places) {
  // Strings go first: without ANSI mode they join types that have nothing else in common.
  std::vector<size_t> order = places;
  if (!ansi())
    std::ranges::stable_partition(order, [&](size_t i) { return type(i).is(TypeId::kString); });
  Type common;
  for (const size_t place : order) {
    const std::optional<Type> wider = WiderType(common, type(place), ansi());
    if (!wider) {
      Mismatch("DATA_DIFF_TYPES", Quoted(common) + " and " + Quoted(type(place)) +
                                      " have no common type. Cast one of them");
    }
    common = *wider;
  }
  for (const size_t place : places) args[place] = Cast(args[place], common);
  return common;
}

Type Binding::UnifyAll() {
  std::vector<size_t> places(args.size());
  std::iota(places.begin(), places.end(), 0);
  return Unify(places);
}

const Value& Binding::ExpectConstant(size_t place, const Type& to) {
  Expect(place, to);
  if (!IsConstant(*args[place])) {
    Mismatch("NON_FOLDABLE_INPUT", "argument " + std::to_string(place + 1) + " must be constant");
  }
  args[place] = MakeLiteral(to, EvaluateConstant(args[place]));
  return args[place]->value;
}

void Binding::Reject(size_t place, const std::string& wanted) const {
  Mismatch("UNEXPECTED_INPUT_TYPE", "argument " + std::to_string(place + 1) + " must be " + wanted +
                                        ", and it has the type " + Quoted(type(place)));
}

void Binding::Mismatch(const std::string& subclass, const std::string& cause) const {
  std::string types;
  for (const ExprPtr& arg : args) types += (types.empty() ? "" : ", ") + arg->type.ToString();
  throw SqlError("DATATYPE_MISMATCH." + subclass,
                 "Cannot resolve `" + name + "` of (" + types + "): " + cause + ".");
}

void Binding::CheckCount(size_t least, size_t most) const {
  if (args.size() >= least && args.size() <= most) return;
  std::string wanted = std::to_string(least);
  if (most != least) wanted += most == Function::kAny ? " or more" : " to " + std::to_string(most);
  throw SqlError("WRONG_NUM_ARGS.WITHOUT_SUGGESTION",
                 "`" + name + "` takes " + wanted + (most == 1 ? " argument" : " arguments") +
                     ", and it was given " + std::to_string(args.size()) + ".");
}

ExprPtr Binding::Make(const Type& result, bool nullable) const {
  const bool zoned = NeedsZone(result) || std::ranges::any_of(args, NeedsZone, &Expr::type);
  return std::make_shared<Expr>(Expr{.kind = Expr::Kind::kCall,
                                     .type = result,
                                     .nullable = nullable,
                                     .name = name,
                                     .value = CallSettings{on_error, zoned ? zone() : ""}.ToValue(),
                                     .args = args});
}

ExprPtr Binding::MakeStrict(const Type& result) const {
  return Make(result, on_error != OnError::kThrow || std::ranges::any_of(args, &Expr::nullable));
}

ExprPtr ResolveCast(const ExprPtr& expr, const Type& type, const Config& config, CastMode mode) {
  Binding cast = Bind("cast", {expr}, config);
  if (!CanCast(expr->type, type, mode, cast.ansi())) {
    const std::string cause = Quoted(expr->type) + " cannot be cast to " + Quoted(type);
    if (mode == CastMode::kStore) {
      throw SqlError("INCOMPATIBLE_DATA_FOR_TABLE.CANNOT_SAFELY_CAST",
                     cause + " on its way into a table. Write the cast out.");
    }
    if (mode == CastMode::kExplicit && CanCast(expr->type, type, mode, false)) {
      cast.Mismatch("CAST_WITH_CONF_SUGGESTION", cause + " unless spark.sql.ansi.enabled=false");
    }
    cast.Mismatch("CAST_WITHOUT_SUGGESTION", cause);
  }
  if (const ExprPtr moment = IsDatetime(type) ? NamedMoment(cast, *expr) : nullptr) {
    return cast.Cast(moment, type);
  }
  if (mode == CastMode::kTry) cast.on_error = OnError::kNull;
  if (mode == CastMode::kStore) cast.on_error = OnError::kThrow;
  return MakeCast(cast, expr, type);
}

std::optional<Type> CommonType(const Type& a, const Type& b, const Config& config) {
  return WiderType(a, b, config.Flag(settings::kAnsi));
}

ExprPtr IntLiteral(int32_t number) { return MakeLiteral(TypeId::kInt, Value::Integer(number)); }

ExprPtr DoubleLiteral(double number) { return MakeLiteral(TypeId::kDouble, Value::Real(number)); }

ExprPtr StringLiteral(std::string text) {
  return MakeLiteral(TypeId::kString, Value::Bytes(std::move(text)));
}

ExprPtr NullLiteral(const Type& type) { return MakeLiteral(type, {}); }

bool IsConstant(const Expr& expr) {
  return !AnyOf(expr, [](const Expr& part) {
    return part.is_volatile ||
           (part.kind != Expr::Kind::kLiteral && part.kind != Expr::Kind::kCall);
  });
}

ExprPtr Fold(const ExprPtr& expr) {
  if (expr->kind == Expr::Kind::kLiteral || !IsConstant(*expr)) return expr;
  try {
    return MakeLiteral(expr->type, EvaluateConstant(expr));
  } catch (const SqlError&) {
    // It is an error only if a row gets there.
    return expr;
  }
}

}  // namespace minispark::sql
