#include "driver/sql/optimizer/aggregate_builder.h"

#include <algorithm>

#include "executor/sql/aggregator.h"
#include "executor/sql/functions/resolve.h"

namespace minispark::sql {

ExprPtr AggregateBuilder::Key(const ExprPtr& key) {
  for (size_t i = 0; i < keys_.size(); ++i) {
    if (IsSame(*node_.keys[i], *key)) return keys_[i].AsExpr();
  }
  node_.keys.push_back(key);
  return keys_.emplace_back(NewAttributeFor(key)).AsExpr();
}

ExprPtr AggregateBuilder::Call(const AggregateCall& call) {
  for (size_t i = 0; i < results_.size(); ++i) {
    const AggregateCall& known = node_.calls[i];
    if (known.function == call.function && known.type == call.type && ReadSameRows(known, call))
      return results_[i].AsExpr();
  }
  node_.calls.push_back(call);
  return results_.emplace_back(Attribute::New(call.function, call.type)).AsExpr();
}

PlanPtr AggregateBuilder::Over(const PlanPtr& input) const {
  return MakePlan(node_, {input}, Concat(keys_, results_));
}

bool ReadSameRows(const AggregateCall& a, const AggregateCall& b) {
  return a.distinct == b.distinct && AreSame(a.args, b.args) && AreSame({a.filter}, {b.filter});
}

ExprPtr OrResultOfNoRows(const ExprPtr& result, const AggregateCall& call) {
  const std::unique_ptr<Aggregator> aggregator = Aggregator::For(call);
  aggregator->GrowTo(1);
  Value value = aggregator->Results(0, 1).ValueAt(0);
  if (value.is_null()) return result;
  return MakeCall("coalesce", call.type, {result, MakeLiteral(call.type, std::move(value))});
}

std::vector<AggregateCall> PartsOf(const AggregateCall& call, const Config& config) {
  // So that rounding the quotient again gives what rounding once would.
  constexpr int kSpareDigits = 9;
  if (call.function != "avg" || !call.type.is_numeric()) return {call};
  const ExprPtr& value = call.args[0];
  const bool is_decimal = call.type.is(TypeId::kDecimal);
  // As in Spark, integers are added up as doubles, which cannot overflow.
  const ExprPtr term = is_decimal ? value : ResolveCast(value, call.type, config);
  std::vector<AggregateCall> parts = {ResolveAggregate("sum", {term}, config),
                                      ResolveAggregate("count", {value}, config)};
  Exprs operands;
  for (AggregateCall& part : parts) {
    part.distinct = call.distinct;
    part.filter = call.filter;
    operands.push_back(MakeColumn(0, "", part.type));
  }
  const bool is_exact = is_decimal ? ResolveCall("/", operands, config)->type.scale() >=
                                         call.type.scale() + kSpareDigits
                                   : !call.distinct || term == value;
  return is_exact ? parts : std::vector{call};
}

ExprPtr FromParts(const AggregateCall& call,
                  const std::function<ExprPtr(const AggregateCall&)>& result_of,
                  const Config& config) {
  Exprs results;
  for (const AggregateCall& part : PartsOf(call, config)) results.push_back(result_of(part));
  return results.size() == 1 ? results[0]
                             : ResolveCast(ResolveCall("/", results, config), call.type, config);
}

bool IsDecomposable(const AggregateCall& call, const Config& config) {
  return std::ranges::all_of(PartsOf(call, config), [](const AggregateCall& part) {
    return !part.distinct && (part.function == "count" || part.function == "sum" ||
                              part.function == "min" || part.function == "max");
  });
}

ExprPtr Recombine(const AggregateCall& part, const ExprPtr& column, AggregateBuilder& upper,
                  const Config& config) {
  const std::string function = part.function == "count" ? "sum" : part.function;
  const ExprPtr whole = upper.Call(ResolveAggregate(function, {column}, config));
  return OrResultOfNoRows(ResolveCast(whole, part.type, config), part);
}

ExprPtr InTwoSteps(const AggregateCall& call, AggregateBuilder& lower, AggregateBuilder& upper,
                   const Config& config) {
  return FromParts(
      call,
      [&](const AggregateCall& part) { return Recombine(part, lower.Call(part), upper, config); },
      config);
}

}  // namespace minispark::sql
