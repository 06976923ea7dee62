// CASE, COALESCE and what is short for them. The evaluator runs those two itself.
#include <algorithm>

#include "executor/sql/functions/families.h"
#include "executor/sql/functions/registry.h"

namespace minispark::sql {
namespace {

ExprPtr ResolveCase(Binding& call) {
  if (call.args.size() % 2 == 0) call.args.push_back(NullLiteral());
  std::vector<size_t> results;
  for (size_t i = 0; i < call.args.size(); ++i) {
    if (i % 2 == 1 || i + 1 == call.args.size()) {
      results.push_back(i);
    } else {
      call.Expect(i, TypeId::kBoolean);
    }
  }
  const Type type = call.Unify(results);
  return call.Make(type,
                   std::ranges::any_of(results, [&](size_t i) { return call.args[i]->nullable; }));
}

ExprPtr ResolveCoalesce(Binding& call) {
  const Type type = call.UnifyAll();
  return call.Make(type, std::ranges::all_of(call.args, &Expr::nullable));
}

ExprPtr NullIf(Binding& call) {
  return call.Resolve("case", {call.Resolve("=", call.args), NullLiteral(), call.args[0]});
}

ExprPtr Nvl2(Binding& call) {
  return call.Resolve("case",
                      {call.Resolve("isnotnull", {call.args[0]}), call.args[1], call.args[2]});
}

bool IsNan(double number) { return __builtin_isnan(number); }

ExprPtr ResolveIsNan(Binding& call) {
  return call.Resolve("coalesce", {call.Resolve("$isnan", call.args), MakeBoolean(false)});
}

ExprPtr NanVl(Binding& call) {
  for (size_t i = 0; i < 2; ++i) {
    if (!call.type(i).is_floating()) call.Expect(i, TypeId::kDouble);
  }
  return call.Resolve("case", {call.Resolve("$isnan", {call.args[0]}), call.args[1], call.args[0]});
}

// With two arguments, it reads bytes as text. With more, it picks by matches.
ExprPtr Decode(Binding& call) {
  if (call.args.size() == 2) return call.Resolve("$decode", call.args);
  Exprs branches(call.args.begin() + 1, call.args.end());
  for (size_t i = 0; i + 1 < branches.size(); i += 2) {
    branches[i] = call.Resolve("<=>", {call.args[0], branches[i]});
  }
  return call.Resolve("case", std::move(branches));
}

Vector RaiseError(Call& call) {
  throw SqlError("USER_RAISED_EXCEPTION",
                 call.args[0].IsNull(0) ? "null" : call.args[0].ValueAt(0).bytes());
}

ExprPtr ResolveRaiseError(Binding& call) {
  call.Expect(0, TypeId::kString);
  return call.Make(TypeId::kNull);
}

ExprPtr AssertTrue(Binding& call) {
  const ExprPtr message = call.args.size() > 1
                              ? call.args[1]
                              : StringLiteral("The condition of assert_true is not true.");
  return call.Resolve("case",
                      {call.args[0], NullLiteral(), call.Resolve("raise_error", {message})});
}

template <TypeId kId>
ExprPtr CastTo(Binding& call) {
  return ResolveCast(call.args[0], kId, call.config);
}

}  // namespace

void RegisterConditionals(FunctionRegistry& registry) {
  const auto coalesce = [](Binding& call) { return call.Resolve("coalesce", call.args); };
  registry.Add("case", 2, Function::kAny, ResolveCase);
  registry.Add("coalesce", 1, Function::kAny, ResolveCoalesce);
  registry.Add("if", 3, 3, [](Binding& call) { return call.Resolve("case", call.args); });
  registry.Add("nvl", 2, 2, coalesce);
  registry.Add("ifnull", 2, 2, coalesce);
  registry.Add("nvl2", 3, 3, Nvl2);
  registry.Add("nullif", 2, 2, NullIf);
  registry.Add("nullifzero", 1, 1,
               [](Binding& call) { return call.Resolve("nullif", {call.args[0], IntLiteral(0)}); });
  registry.Add("zeroifnull", 1, 1, [](Binding& call) {
    return call.Resolve("coalesce", {call.args[0], IntLiteral(0)});
  });
  registry.AddScalar<IsNan>("$isnan");
  registry.Add("isnan", 1, 1, ResolveIsNan);
  registry.Add("nanvl", 2, 2, NanVl);
  registry.Add("decode", 2, Function::kAny, Decode);
  registry.Add("raise_error", 1, 1, ResolveRaiseError, RaiseError);
  registry.Add("assert_true", 1, 2, AssertTrue);
  registry.AddAlias("when", "case");

  registry.Add("typeof", 1, 1,
               [](Binding& call) { return StringLiteral(call.type(0).ToString()); });
  registry.Add("boolean", 1, 1, CastTo<TypeId::kBoolean>);
  registry.Add("tinyint", 1, 1, CastTo<TypeId::kByte>);
  registry.Add("smallint", 1, 1, CastTo<TypeId::kShort>);
  registry.Add("int", 1, 1, CastTo<TypeId::kInt>);
  registry.Add("bigint", 1, 1, CastTo<TypeId::kLong>);
  registry.Add("float", 1, 1, CastTo<TypeId::kFloat>);
  registry.Add("double", 1, 1, CastTo<TypeId::kDouble>);
  registry.Add("decimal", 1, 1, CastTo<TypeId::kDecimal>);
  registry.Add("string", 1, 1, CastTo<TypeId::kString>);
  registry.Add("binary", 1, 1, CastTo<TypeId::kBinary>);
  registry.Add("date", 1, 1, CastTo<TypeId::kDate>);
  registry.Add("timestamp", 1, 1, CastTo<TypeId::kTimestamp>);
}

}  // namespace minispark::sql
