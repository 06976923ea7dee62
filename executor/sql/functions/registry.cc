#include "executor/sql/functions/registry.h"

#include <algorithm>
#include <limits>
#include <map>

#include "executor/sql/aggregates/aggregates.h"
#include "executor/sql/functions/cast.h"
#include "executor/sql/functions/coercion.h"
#include "executor/sql/functions/families.h"
#include "executor/sql/functions/format_calls.h"
#include "executor/sql/functions/python.h"

namespace minispark::sql {

struct FunctionRegistry::Table {
  struct Alias {
    std::string name;
    bool tolerant;
  };

  std::map<std::string, Function> functions;
  std::map<std::string, Alias> aliases;
};

namespace {

const FunctionRegistry::Table& Functions() {
  static const FunctionRegistry::Table* const kTable = [] {
    auto* table = new FunctionRegistry::Table;
    FunctionRegistry registry(*table);
    for (const auto add :
         {RegisterArithmetic,         RegisterArraySetFunctions, RegisterHashFunctions,
          RegisterLikeFunctions,      RegisterRoundingFunctions, RegisterComparisons,
          RegisterConditionals,       RegisterDateFunctions,     RegisterMathFunctions,
          RegisterPatternFunctions,   RegisterStringFunctions,   RegisterStructFunctions,
          RegisterTimestampFunctions, RegisterArrayFunctions,    RegisterBitFunctions,
          RegisterEncodingFunctions,  RegisterFormatFunctions,   RegisterLambdaFunctions,
          RegisterMapFunctions,       RegisterTaskFunctions,     RegisterCalendarIntervalFunctions,
          RegisterCharsetFunctions,   RegisterCipherFunctions,   RegisterNumberFormatFunctions,
          RegisterSessionFunctions,   RegisterHllFunctions,      RegisterUrlFunctions,
          RegisterVariantFunctions,   RegisterWordFunctions,     RegisterXpathFunctions,
          RegisterPythonCalls,        RegisterCsvFunctions,      RegisterJsonFunctions,
          RegisterJsonPathFunctions,  RegisterXmlFunctions,      RegisterThetaFunctions,
          RegisterKllFunctions}) {
      add(registry);
    }
    return table;
  }();
  return *kTable;
}

// Also replaces an alias in `call` with what it stands for.
const Function& FunctionOf(Binding& call) {
  const FunctionRegistry::Table& table = Functions();
  if (const auto alias = table.aliases.find(call.name); alias != table.aliases.end()) {
    call.name = alias->second.name;
    if (alias->second.tolerant) call.on_error = OnError::kNull;
  }
  const auto found = table.functions.find(call.name);
  if (found == table.functions.end()) {
    throw SqlError("UNRESOLVED_ROUTINE", "There is no scalar function `" + call.name + "`.");
  }
  return found->second;
}

ExprPtr ResolveBinding(Binding call) {
  const Function& function = FunctionOf(call);
  for (size_t place = 0; place < call.args.size(); ++place) {
    if (call.args[place]->kind == Expr::Kind::kLambda && function.lambda_parameters == nullptr) {
      call.Reject(place, "a value, not a lambda");
    }
  }
  if (function.rule == nullptr) return call.MakeByOverload();
  call.CheckCount(function.least_args, function.most_args);
  return function.rule(call);
}

// Lower is better: the same type, then a wider number, then whatever else is allowed.
int CostOf(const Type& from, TypeId to) {
  constexpr int kOther = 100;
  constexpr int kImpossible = 100'000;
  if (from.is(to) || from.is(TypeId::kNull)) return 0;
  if (!CanCastImplicitly(from, to)) return kImpossible;
  const bool to_number = Type(to).is_numeric();
  if (from.is_numeric() && to_number && from.id() < to) {
    return to == TypeId::kFloat ? kOther - 1 : static_cast<int>(to) - static_cast<int>(from.id());
  }
  return to == TypeId::kDouble ? kOther : to == TypeId::kString ? kOther + 2 : kOther + 1;
}

}  // namespace

Function& Function::Default(ExprPtr value) {
  defaults.insert(defaults.begin(), std::move(value));
  return *this;
}

Function& Function::Lambda(ParameterRule types) {
  lambda_parameters = types;
  return *this;
}

Function& FunctionRegistry::Add(const char* name, size_t least_args, size_t most_args,
                                Function::Rule rule, Kernel kernel) {
  Function& function = table_.functions[name];
  function.least_args = least_args;
  function.most_args = most_args;
  function.rule = rule;
  function.kernel = kernel;
  return function;
}

Function& FunctionRegistry::AddOverload(const char* name, const Overload& overload) {
  Function& function = table_.functions[name];
  function.overloads.push_back(overload);
  return function;
}

void FunctionRegistry::AddAlias(const char* alias, const char* name) {
  table_.aliases[alias] = {name, false};
}

void FunctionRegistry::AddTry(const char* alias, const char* name) {
  table_.aliases[alias] = {name, true};
}

ExprPtr Binding::Resolve(const std::string& function, Exprs arguments) const {
  return ResolveBinding({function, std::move(arguments), config, on_error});
}

ExprPtr Binding::MakeByOverload() {
  const Function& function = FunctionOf(*this);
  const Exprs& defaults = function.defaults;
  const auto [least, most] = std::ranges::minmax(function.overloads, {}, &Overload::param_count);
  CheckCount(least.param_count - defaults.size(), most.param_count);
  if (args.size() < least.param_count) {
    args.insert(args.end(), defaults.end() - static_cast<int>(least.param_count - args.size()),
                defaults.end());
  }
  const auto cost_of = [&](const Overload& overload) {
    if (overload.param_count != args.size()) return std::numeric_limits<int>::max();
    int cost = 0;
    for (size_t i = 0; i < args.size(); ++i) cost += CostOf(type(i), overload.params[i]);
    return cost;
  };
  const Overload& best = *std::ranges::min_element(function.overloads, {}, cost_of);
  CheckCount(best.param_count, best.param_count);
  for (size_t i = 0; i < args.size(); ++i) {
    // A zone in the text counts, so it takes the way through TIMESTAMP.
    if (best.params[i] == TypeId::kTimestampNtz && type(i).is(TypeId::kString)) {
      Expect(i, TypeId::kTimestamp);
    }
    if (!type(i).is(best.params[i])) Expect(i, best.params[i]);
  }
  return best.may_give_null ? Make(best.result) : MakeStrict(best.result);
}

Kernel KernelOf(const Expr& call) {
  if (call.name == "cast") return CastKernel;
  if (const auto found = Functions().functions.find(call.name);
      found != Functions().functions.end()) {
    for (const Overload& overload : found->second.overloads) {
      if (std::ranges::equal(call.args, std::span(overload.params, overload.param_count),
                             [](const ExprPtr& arg, TypeId id) { return arg->type.is(id); })) {
        return overload.kernel;
      }
    }
    if (found->second.kernel != nullptr) return found->second.kernel;
  }
  throw Error("Internal error: a call of " + call.name + " was not resolved.");
}

std::optional<FunctionKind> FindFunction(const std::string& name) {
  if (name.starts_with('$')) return std::nullopt;
  if (Functions().functions.contains(name) || Functions().aliases.contains(name)) {
    return FunctionKind::kScalar;
  }
  return FindAggregateOrWindowFunction(name);
}

std::vector<std::string> FunctionNames() {
  std::vector<std::string> names = AggregateAndWindowFunctionNames();
  for (const auto& [name, function] : Functions().functions) {
    if (!name.starts_with('$')) names.push_back(name);
  }
  for (const auto& [name, alias] : Functions().aliases) names.push_back(name);
  std::ranges::sort(names);
  return names;
}

ExprPtr ResolveCall(const std::string& name, Exprs args, const Config& config) {
  return ResolveBinding(Bind(name, std::move(args), config));
}

std::vector<Type> LambdaParameterTypes(const std::string& name, const Exprs& args, size_t place,
                                       size_t parameters) {
  const Config& config = DefaultConfig();
  Binding call = Bind(name, Exprs(args.begin(), args.begin() + static_cast<int>(place)), config);
  const Function& function = FunctionOf(call);
  std::vector<Type> types;
  if (function.lambda_parameters != nullptr && place > 0) {
    types = function.lambda_parameters(call, place);
  }
  if (types.empty()) {
    throw SqlError("INVALID_LAMBDA_FUNCTION_CALL.NON_HIGHER_ORDER_FUNCTION",
                   "`" + name + "` takes no lambda as argument " + std::to_string(place + 1) + ".");
  }
  if (parameters > types.size()) {
    throw SqlError("INVALID_LAMBDA_FUNCTION_CALL.NUM_ARGS_MISMATCH",
                   "The lambda has " + std::to_string(parameters) + " parameters, and `" + name +
                       "` gives it " + std::to_string(types.size()) + ".");
  }
  types.resize(parameters);
  return types;
}

}  // namespace minispark::sql
