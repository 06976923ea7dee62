// `window`, `session_window` and `window_time`, as ordinary nodes and calls.
#include <algorithm>

#include "common/config.h"
#include "common/sql_settings.h"
#include "common/status.h"
#include "driver/sql/analyzer/selection.h"
#include "driver/sql/parser/literals.h"
#include "executor/sql/functions/registry.h"

namespace minispark::sql {
namespace {

using Bound = WindowFrame::Bound;

bool IsTime(const Type& type) {
  return type.is(TypeId::kTimestamp) || type.is(TypeId::kTimestampNtz);
}

Type WindowType(const Type& time) { return Type::Struct({{"start", time}, {"end", time}}); }

// From a literal such as '5 minutes'.
ExprPtr IntervalIn(const ExprPtr& literal, const ast::Position& at) {
  if (!literal->type.is(TypeId::kString)) return literal;
  const std::string& text = literal->value.bytes();
  const parsing::Lexeme first = parsing::Scan(text, 0);
  size_t used = first.Is("interval") ? first.span.end : 0;
  const ast::ExprPtr interval = parsing::IntervalLiteral(text, used, at);
  if (interval == nullptr || parsing::Scan(text, used).kind != parsing::Lexeme::Kind::kEnd)
    at.Fail("CANNOT_PARSE_INTERVAL", "'" + text + "' is not an interval such as '10 minutes'.");
  return MakeLiteral(interval->type, interval->value);
}

int64_t MicrosIn(const ExprPtr& literal, const ast::Position& at) {
  const ExprPtr length = IntervalIn(literal, at);
  if (length->value.is_null() ||
      !(length->type.is(TypeId::kDayTimeInterval) || length->type.is_integral()))
    at.Fail("CANNOT_PARSE_INTERVAL",
            "A window is measured in weeks or shorter units, and not in months.");
  return static_cast<int64_t>(length->value.integer());
}

// Adds the window's column to a plan. It counts in UTC, where no day is longer than another.
class WindowBuilder {
 public:
  WindowBuilder(PlanPtr input, const Selection::TimeWindow& window, const Config& config)
      : plan_(std::move(input)), window_(window), config_(config), utc_(config) {
    ThrowIfError(utc_.Set(settings::kTimeZone, "UTC"));
    time_ = Computed(window.args[0]);
    plan_ = MakePlan(node::Filter{Call("isnotnull", {time_})}, plan_);
  }

  PlanPtr Sliding() {
    const ExprPtr& length = window_.args[1];
    const ExprPtr& slide = window_.args[2];
    const ExprPtr micros = Call("unix_micros", {ResolveCast(time_, TypeId::kTimestamp, utc_)});
    ExprPtr start =
        Call("-", {micros, Call("pmod", {Call("-", {micros, window_.args[3]}), slide})});
    if (length->value != slide->value) {
      const ExprPtr earliest =
          Call("+", {Call("-", {micros, length}), IntegerLiteral(TypeId::kLong, 1)});
      const Attribute each = Attribute::New("start", TypeId::kLong);
      plan_ = Extend(node::Generate{Call("sequence", {start, earliest, Call("negative", {slide})})},
                     plan_, {each});
      start = each.AsExpr();
    }
    start = Computed(start);
    const auto as_time = [&](const ExprPtr& count) {
      return ResolveCast(Call("timestamp_micros", {count}), time_->type, utc_);
    };
    return Between(as_time(start), as_time(Call("+", {start, length})));
  }

  // With `keys`, the sessions of rows that agree in them are merged where they touch.
  PlanPtr Sessions(const std::optional<Exprs>& keys) {
    const ExprPtr end = Computed(
        ResolveCast(ResolveCall("+", {time_, window_.args[1]}, config_), time_->type, config_));
    plan_ = MakePlan(node::Filter{Call(">", {end, time_})}, plan_);
    if (!keys) return Between(time_, end);
    const WindowFrame before{false, {}, {Bound::Kind::kOffset, -1}};
    const ExprPtr reached = Over(*keys, {{time_}}, {{Aggregate("max", end), before}})[0];
    const WindowFrame so_far{true, {}, {Bound::Kind::kCurrentRow}};
    Exprs session = *keys;
    session.push_back(
        Over(*keys, {{time_}}, {{Aggregate("count_if", Call(">", {time_, reached})), so_far}})[0]);
    const Exprs ends =
        Over(session, {}, {{Aggregate("min", time_), {false}}, {Aggregate("max", end), {false}}});
    return Between(ends[0], ends[1]);
  }

 private:
  ExprPtr Call(const std::string& name, Exprs args) const {
    return ResolveCall(name, std::move(args), utc_);
  }
  AggregateCall Aggregate(const std::string& name, const ExprPtr& arg) const {
    return ResolveAggregate(name, {arg}, config_);
  }

  ExprPtr Computed(const ExprPtr& expr) {
    if (IsColumn(expr)) return expr;
    plan_ = AddColumn(plan_, Attribute::New(expr->name, expr->type), expr);
    return plan_->output.back().AsExpr();
  }

  Exprs Over(const Exprs& keys, std::vector<SortKey> order, std::vector<WindowCall> calls) {
    Attributes added;
    for (const WindowCall& call : calls)
      added.push_back(Attribute::New(call.call.function, call.call.type));
    plan_ = Extend(node::Window{keys, std::move(order), std::move(calls)}, plan_, added);
    return ExprsOf(added);
  }

  PlanPtr Between(const ExprPtr& start, const ExprPtr& end) const {
    const ExprPtr ends =
        Call("named_struct", {StringLiteral("start"), start, StringLiteral("end"), end});
    return AddColumn(plan_, window_.column, WithType(ends, window_.column.type));
  }

  PlanPtr plan_;
  const Selection::TimeWindow& window_;
  const Config& config_;
  Config utc_;
  ExprPtr time_;
};

}  // namespace

bool Resolver::IsTimeWindow(const ast::Expr& expr) {
  return expr.IsCall("window") || expr.IsCall("session_window");
}

ExprPtr Resolver::TimeWindow(const ast::Expr& call, const Context& context) {
  const ast::Position& at = call.position;
  const bool is_session = call.name == "session_window";
  if (context.selection == nullptr)
    at.Fail("UNSUPPORTED_EXPR_FOR_OPERATOR",
            call.name + " cannot be in " + context.place + ". Use a subquery.");
  if (call.args.size() < 2 || call.args.size() > (is_session ? 2 : 4)) {
    at.Fail("WRONG_NUM_ARGS.WITHOUT_SUGGESTION",
            is_session ? "session_window takes a time and a gap."
                       : "window takes a time, a length, and perhaps a slide and an offset.");
  }
  Context inner = context;
  inner.in_aggregate = true;
  inner.allows_windows = false;
  inner.variables.clear();
  ExprPtr time = Resolve(*call.args[0], inner);
  if (time->type.is(TypeId::kStruct)) time = WindowTime(time, at);
  if (time->type.is(TypeId::kString) || time->type.is(TypeId::kDate) ||
      time->type.is(TypeId::kNull))
    time = Cast(time, TypeId::kTimestamp);
  if (!IsTime(time->type))
    at.Fail("DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE",
            call.name + " takes a timestamp, not " + Quoted(time->type) + ".");

  Exprs args = {time};
  if (is_session) {
    ExprPtr gap = Resolve(*call.args[1], inner);
    if (IsLiteral(gap)) gap = IntervalIn(gap, at);
    if (gap->type.is(TypeId::kString)) At(at, [&] { gap = Cast(gap, TypeId::kCalendarInterval); });
    args.push_back(gap);
  } else {
    const auto micros = [&](size_t place, int64_t otherwise) {
      if (place >= call.args.size()) return otherwise;
      return MicrosIn(Constant(call.args[place], "the length of a window"),
                      call.args[place]->position);
    };
    const int64_t length = micros(1, 0);
    const int64_t slide = micros(2, length);
    const int64_t offset = micros(3, 0);
    if (length <= 0 || slide <= 0)
      at.Fail("DATATYPE_MISMATCH.VALUE_OUT_OF_RANGE",
              "A window's length and slide must be positive.");
    if (slide > length || offset >= slide || offset <= -slide) {
      at.Fail("DATATYPE_MISMATCH.PARAMETER_CONSTRAINT_VIOLATION",
              "A window's slide must be at most its length, and longer than its offset.");
    }
    for (const int64_t count : {length, slide, offset})
      args.push_back(IntegerLiteral(TypeId::kLong, count));
  }

  std::optional<Selection::TimeWindow>& known = context.selection->time_window;
  if (!known) {
    known = {{NewColumnId(), call.name, WindowType(time->type), false,
              is_session ? R"({"spark.sessionWindow":true})" : R"({"spark.timeWindow":true})"},
             args};
  }
  if (!AreSame(known->args, args)) {
    at.Fail("UNSUPPORTED_FEATURE",
            "minispark does not support two different time windows in one SELECT. Use a subquery.");
  }
  spellings_[&call] = call.name;
  return known->column.AsExpr();
}

ExprPtr Resolver::WindowTime(const ExprPtr& window, const ast::Position& at) const {
  const Schema& fields = window->type.children();
  if (fields.size() != 2 || !IsTime(fields[1].type) || window->type != WindowType(fields[1].type))
    at.Fail("DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE",
            Quoted(window->type) + " is not the type of a time window.");
  const ExprPtr instant = MakeLiteral(TypeId::kDayTimeInterval, Value::Integer(1));
  return Call("-", {Call("get_field", {window, StringLiteral("end")}), instant});
}

Scope Resolver::Finish(Selection& selection) const {
  if (!selection.time_window) return selection.Build();
  const Selection::TimeWindow& window = *selection.time_window;
  PlanPtr& input = selection.input().plan;
  const auto builder = std::make_unique<WindowBuilder>(input, window, config_);
  if (window.column.name == "window") {
    input = builder->Sliding();
    return selection.Build();
  }
  std::optional<Exprs> others;
  if (selection.IsKey(*window.column.AsExpr())) {
    if (selection.has_sets())
      ast::Position().Fail("UNSUPPORTED_FEATURE",
                           "minispark does not support session_window in grouping sets.");
    others = selection.keys();
    std::erase_if(*others, [&](const ExprPtr& key) {
      return std::ranges::count(ColumnsOf(*key), window.column.id) > 0;
    });
  }
  input = builder->Sessions(others);
  return selection.Build();
}

}  // namespace minispark::sql
