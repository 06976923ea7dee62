#include "executor/sql/aggregates/aggregates.h"

#include <algorithm>

#include "driver/sql/analyzer/selection.h"
#include "driver/sql/parser/spelling.h"

namespace minispark::sql {
namespace {

using Kind = ast::Expr::Kind;
using Bound = ast::Frame::Bound;

[[noreturn]] void FailOutOfPlace(const ast::Expr& call, const Context& context) {
  const std::string_view place = context.place;
  if (context.in_aggregate && call.window == nullptr) {
    call.position.Fail("NESTED_AGGREGATE_FUNCTION",
                       "An aggregate function cannot be inside another. Use a subquery.");
  }
  std::string condition = "UNSUPPORTED_EXPR_FOR_OPERATOR";
  if (call.window == nullptr && place == "a WHERE clause") condition = "INVALID_WHERE_CONDITION";
  if (call.window == nullptr && place == "a GROUP BY clause") condition = "GROUP_BY_AGGREGATE";
  call.position.Fail(condition, (call.window ? "The window function " : "The aggregate function ") +
                                    call.name + " cannot be in " + context.place + ". Use " +
                                    (call.window ? "a subquery." : "HAVING or a subquery."));
}

// The context of the innermost query whose columns the call uses.
const Context* OwnerOf(const AggregateCall& call, const Context* context) {
  for (const Context* level = context; level != nullptr; level = level->outer) {
    const auto is_its_column = [&](const Expr& part) {
      return part.kind == Expr::Kind::kColumn && level->scope->plan != nullptr &&
             FindAttribute(level->scope->plan->output, part.id) != nullptr;
    };
    const auto uses_it = [&](const ExprPtr& arg) { return arg && AnyOf(*arg, is_its_column); };
    if (std::ranges::any_of(call.args, uses_it) || uses_it(call.filter)) return level;
  }
  return context;
}

// Takes the keys of WITHIN GROUP from among the arguments.
ast::Exprs TakeSortKeys(ast::Expr& call) {
  const auto first = std::ranges::find(call.args, Kind::kSortKey, &ast::Expr::kind);
  ast::Exprs keys(first, call.args.end());
  call.args.erase(first, call.args.end());
  return keys;
}

// Spark's names for these calls differ from how they were written.
std::string SpellAggregate(ast::Expr call, const Spellings& spellings) {
  ast::Exprs keys = TakeSortKeys(call);
  ast::Exprs& args = call.args;
  if (call.name == "mode" && args.size() == 2 && args[1]->value.integer() != 0) {
    keys = {ast::Make({.kind = Kind::kSortKey, .args = {args[0]}})};
    args.clear();
  }
  if (IsAmong(call.name, "mode approx_count_distinct") && args.size() == 2) args.pop_back();
  if (IsAmong(call.name, "listagg string_agg") && args.size() == 1)
    args.push_back(ast::Literal(TypeId::kNull, {}));
  ast::Names order;
  for (const ast::ExprPtr& key : keys) {
    const bool descends = key->descending != (call.name == "mode");
    order.push_back(IsAmong(call.name, "listagg string_agg")
                        ? Spell(*key, spellings)
                        : Spell(*key->args[0], spellings) + (descends ? " DESC" : ""));
  }
  std::string addition =
      order.empty() ? "" : " WITHIN GROUP (ORDER BY " + Joined(order, ", ") + ")";
  if (call.name == "nth_value" && call.ignore_nulls) addition = " ignore nulls";
  std::string text = Spell(call, spellings);
  call.filter = nullptr;
  call.window = nullptr;
  return text.insert(Spell(call, spellings).size(), addition);
}

// Clients pass IGNORE NULLS to these as a last argument. Null if the call has none.
ast::ExprPtr WithoutNullsFlag(const ast::Expr& call) {
  const size_t count = call.name == "nth_value" ? 3 : 4;
  if (!IsAmong(call.name, "lag lead nth_value") || call.args.size() != count ||
      call.args.back()->kind != Kind::kLiteral || !call.args.back()->type.is(TypeId::kBoolean))
    return nullptr;
  ast::Expr copy = call;
  copy.ignore_nulls |= copy.args.back()->value.integer() != 0;
  copy.args.pop_back();
  return ast::Make(std::move(copy));
}

}  // namespace

AggregateCall Resolver::AggregateParts(const ast::Expr& call, const Context& context) {
  const bool counts_rows = call.name == "count" && call.args.size() == 1 && !call.distinct &&
                           call.args[0]->kind == Kind::kStar && call.args[0]->parts.empty();
  if (counts_rows) spellings_.erase(call.args[0].get());
  const bool is_ordered = !call.args.empty() && call.args.back()->kind == Kind::kSortKey;
  Exprs args = counts_rows || is_ordered ? Exprs{} : Arguments(call, context);
  if (call.ignore_nulls && IsAmong(call.name, "first last first_value last_value any_value")) {
    args.push_back(MakeBoolean(true));
  } else if (call.ignore_nulls && !IsAmong(call.name, "lag lead nth_value")) {
    call.position.Fail("INVALID_SQL_SYNTAX.FUNCTION_WITH_UNSUPPORTED_SYNTAX",
                       call.name + " takes no IGNORE NULLS.");
  }
  AggregateCall resolved;
  if (is_ordered) {
    resolved = OrderedAggregate(call, context);
  } else {
    At(call.position, [&] {
      resolved = (call.window ? ResolveWindowFunction : ResolveAggregate)(call.name,
                                                                          std::move(args), config_);
    });
  }
  resolved.distinct |= call.distinct;
  Exprs filters = ConjunctsOf(resolved.filter);
  if (call.filter != nullptr) filters.push_back(Condition(*call.filter, context));
  if (context.aggregate_filter != nullptr) filters.push_back(context.aggregate_filter);
  if (!filters.empty()) resolved.filter = MakeAnd(std::move(filters));
  return resolved;
}

ExprPtr Resolver::Aggregate(const ast::Expr& call, const Context& context) {
  if (context.in_aggregate) FailOutOfPlace(call, context);
  Context inner = context;
  inner.place = "an aggregate function";
  inner.in_aggregate = true;
  inner.allows_aggregates = inner.allows_windows = false;
  inner.variables.clear();
  AggregateCall resolved = AggregateParts(call, inner);
  const Context& owner = *OwnerOf(resolved, &context);
  if (!owner.allows_aggregates) FailOutOfPlace(call, owner);
  return owner.selection->AddAggregate(std::move(resolved),
                                       spellings_[&call] = SpellAggregate(call, spellings_));
}

AggregateCall Resolver::OrderedAggregate(const ast::Expr& call, const Context& context) {
  ast::Expr plain = call;
  std::vector<SortKey> order;
  for (const ast::ExprPtr& key : TakeSortKeys(plain))
    CheckOrdered(order.emplace_back(ResolveSortKey(*key, context)).expr->type, key->position);
  const Exprs args = Arguments(plain, context);
  AggregateCall resolved;
  At(call.position,
     [&] { resolved = ResolveOrderedAggregate(call.name, args, order, call.distinct, config_); });
  return resolved;
}

ExprPtr Resolver::Grouping(const ast::Expr& call, const Context& context) {
  if (!context.allows_aggregates) FailOutOfPlace(call, context);
  const bool is_id = call.name == "grouping_id";
  if (!is_id && call.args.size() != 1)
    call.position.Fail("WRONG_NUM_ARGS.WITHOUT_SUGGESTION", "grouping takes one argument.");
  Context inner = context;
  inner.in_aggregate = true;
  return context.selection->AddGrouping(Arguments(call, inner), is_id, call.position);
}

SortKey Resolver::ResolveSortKey(const ast::Expr& key, const Context& context) {
  return {Resolve(key.kind == Kind::kSortKey ? *key.args[0] : key, context),
          {key.descending, key.nulls_first}};
}

WindowFrame::Bound Resolver::FrameBound(const Bound& bound, bool is_range,
                                        const std::vector<SortKey>& order) {
  using enum WindowFrame::Bound::Kind;
  if (bound.kind == Bound::Kind::kCurrentRow) return {kCurrentRow};
  if (bound.distance == nullptr) return {kUnbounded};
  const ast::Position& at = bound.distance->position;
  const ExprPtr distance = Constant(bound.distance, "a bound of a window frame");
  const bool precedes = bound.kind == Bound::Kind::kPreceding;
  if (distance->value.is_null() || (!is_range && !distance->type.is_integral())) {
    at.Fail("DATATYPE_MISMATCH.SPECIFIED_WINDOW_FRAME_UNACCEPTED_TYPE",
            "A frame's bound cannot be NULL, and must be an integer if it counts rows.");
  }
  if (!is_range) {
    // No partition has so many rows, and sums with it must not overflow.
    const auto rows = static_cast<int64_t>(
        std::clamp<Int128>(distance->value.integer(), -INT64_MAX / 4, INT64_MAX / 4));
    return {kOffset, precedes ? -rows : rows};
  }
  if (order.size() != 1) {
    at.Fail(order.empty() ? "DATATYPE_MISMATCH.RANGE_FRAME_WITHOUT_ORDER"
                          : "DATATYPE_MISMATCH.RANGE_FRAME_MULTI_ORDER",
            "A RANGE frame with a distance needs just one ORDER BY key.");
  }
  const ExprPtr& key = order[0].expr;
  const bool is_time =
      key->type.id() >= TypeId::kDate && key->type.id() <= TypeId::kDayTimeInterval;
  if (!is_time && !key->type.is_numeric())
    at.Fail("DATATYPE_MISMATCH.RANGE_FRAME_INVALID_TYPE", Quoted(key->type) + " has no distances.");
  ExprPtr step = distance;
  if (key->type.is_integral() && distance->type.is_numeric()) step = Cast(distance, key->type);
  if (key->type.is(TypeId::kDate) && distance->type.is_integral())
    step = Cast(distance, TypeId::kInt);
  const char* direction = precedes != order[0].order.descending ? "-" : "+";
  return {kOffset, 0, Cast(Call(direction, {key, step}, at), key->type)};
}

const ast::Window& Resolver::WindowOf(const ast::Expr& call, const Context& context) const {
  if (call.window == nullptr)
    call.position.Fail("WINDOW_FUNCTION_WITHOUT_OVER_CLAUSE", call.name + " needs an OVER clause.");
  if (!context.allows_windows) FailOutOfPlace(call, context);
  if (call.distinct)
    call.position.Fail("DISTINCT_WINDOW_FUNCTION_UNSUPPORTED",
                       "A window function cannot be DISTINCT.");
  const auto& named = *context.selection->windows;
  const ast::Window* window = call.window.get();
  for (size_t steps = 0; !window->name.empty(); ++steps) {
    const auto found = std::ranges::find_if(
        named, [&](const auto& entry) { return SameName(entry.first, window->name); });
    if (found == named.end() || steps == named.size())
      call.position.Fail("MISSING_WINDOW_SPECIFICATION",
                         "No WINDOW clause defines " + QuotedName({window->name}) + ".");
    window = &found->second;
  }
  return *window;
}

ExprPtr Resolver::Window(const ast::Expr& call, const Context& context) {
  if (const ast::ExprPtr plain = WithoutNullsFlag(call)) return ResolveAs(call, plain, context);
  const ast::Window& spec = WindowOf(call, context);
  Context inner = context;
  inner.variables.clear();
  node::Window window;
  WindowCall resolved{AggregateParts(call, inner)};
  resolved.ignore_nulls = call.ignore_nulls && IsAmong(call.name, "lag lead nth_value");
  // A named window that used itself in its keys would never end.
  inner.allows_windows = call.window->name.empty();
  for (const ast::ExprPtr& key : spec.partition_by)
    RefuseVariant(window.partition_by.emplace_back(Resolve(*key, inner))->type);
  for (const ast::ExprPtr& key : spec.order_by)
    CheckOrdered(window.order_by.emplace_back(ResolveSortKey(*key, inner)).expr->type,
                 key->position);
  if (window.order_by.empty() && FindFunction(call.name) == FunctionKind::kWindow)
    call.position.Fail("WINDOW_FUNCTION_FRAME_NOT_ORDERED",
                       call.name + " needs a window with ORDER BY.");

  if (spec.frame) {
    const auto& [is_range, start, end] = *spec.frame;
    if (start.kind == Bound::Kind::kUnboundedFollowing ||
        end.kind == Bound::Kind::kUnboundedPreceding)
      call.position.Fail("DATATYPE_MISMATCH.SPECIFIED_WINDOW_FRAME_INVALID_BOUND",
                         "The frame ends before it starts.");
    resolved.frame = {is_range, FrameBound(start, is_range, window.order_by),
                      FrameBound(end, is_range, window.order_by)};
  } else if (window.order_by.empty()) {
    resolved.frame.is_range = false;
  } else {
    resolved.frame.end.kind = WindowFrame::Bound::Kind::kCurrentRow;
  }
  ast::Window shown = spec;
  if (IsAmong(call.name, "lag lead")) {
    const Int128 offset = resolved.call.args[1]->value.integer() * (call.name == "lag" ? -1 : 1);
    const Bound row{Bound::Kind::kFollowing, ast::Literal(TypeId::kLong, Value::Integer(offset))};
    shown.frame = {false, row, row};
  }
  window.calls = {std::move(resolved)};
  ast::Expr spelt = call;
  spelt.window = std::make_shared<ast::Window>(std::move(shown));
  spellings_[&call] = SpellAggregate(std::move(spelt), spellings_);
  return context.selection->AddWindow(std::move(window), call.name);
}

}  // namespace minispark::sql
