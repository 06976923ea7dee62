#include <algorithm>
#include <set>

#include "common/config.h"
#include "common/sql_settings.h"
#include "driver/sql/analyzer/selection.h"
#include "driver/sql/parser/spelling.h"
#include "executor/sql/display.h"
#include "executor/sql/functions/registry.h"

namespace minispark::sql {
namespace {

// The names and types of what a generator makes of `collection`.
Attributes GeneratedColumns(const node::Generate& generate) {
  const Schema& children = generate.collection->type.children();
  Schema fields = generate.inlines ? children[0].type.children() : children;
  if (generate.collection->type.is(TypeId::kArray) && !generate.inlines) fields[0].name = "col";
  if (generate.with_position) fields.insert(fields.begin(), {"pos", TypeId::kInt, false});
  const bool has_null_rows = generate.outer || (generate.inlines && children[0].nullable);
  Attributes output;
  for (const Field& field : fields)
    output.push_back(
        {NewColumnId(), field.name, field.type, field.nullable || has_null_rows, field.metadata});
  return output;
}

// The visible columns that none of `exprs` uses.
Items Unused(const Scope& scope, const Exprs& exprs) {
  std::set<ColumnId> used;
  for (const ExprPtr& expr : exprs)
    std::ranges::copy(ColumnsOf(*expr), std::inserter(used, used.end()));
  Items items;
  for (const ScopeColumn& column : scope.Visible()) {
    if (!used.contains(column.attribute.id)) items.push_back(Item::Of(column));
  }
  return items;
}

}  // namespace

bool Resolver::IsGenerator(std::string_view name) { return IsAmong(name, kGenerators); }

ExprPtr Resolver::GeneratedRows(const ast::Expr& call, const Exprs& args) {
  if (call.name.starts_with("variant")) {
    if (args.size() != 1 || !args[0]->type.is(TypeId::kVariant))
      call.position.Fail("DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE",
                         call.name + " takes one variant.");
    const auto as = [&](const Type& type) {
      return ResolveCast(args[0], type, config_, CastMode::kTry);
    };
    const ExprPtr members = Call("map_entries", {as(Type::Map(TypeId::kString, TypeId::kVariant))});
    const ExprPtr no_keys = MakeLiteral(Type::Array(TypeId::kString), Value::Items({}));
    const ExprPtr elements = Call("arrays_zip", {no_keys, as(Type::Array(TypeId::kVariant))});
    const Type rows = AllNullable({{"", members->type}})[0].type;
    return WithType(Call("coalesce", {members, Cast(elements, rows)}), rows);
  }
  if (args.size() < 2)
    call.position.Fail("WRONG_NUM_ARGS.WITHOUT_SUGGESTION",
                       call.name + " takes at least two arguments.");
  if (call.name == "json_tuple") {
    Items fields;
    for (size_t i = 1; i < args.size(); ++i) {
      const ExprPtr path =
          Call("concat", {StringLiteral("$['"), args[i], StringLiteral("']")}, call.position);
      fields.push_back(
          {Call("get_json_object", {args[0], path}, call.position), "c" + std::to_string(i - 1)});
    }
    return Call("array", {Struct(fields)});
  }
  constexpr int kMostRows = 100'000;
  const bool is_number = args[0]->type.is_integral() && ColumnsOf(*args[0]).empty();
  const Int128 count = is_number ? Constant(call.args[0], "a number of rows")->value.integer() : 0;
  if (count < 1 || count > kMostRows)
    call.position.Fail("DATATYPE_MISMATCH.VALUE_OUT_OF_RANGE",
                       "stack starts with its number of rows, from 1 to 100000.");
  const auto width = static_cast<size_t>((args.size() - 2) / count + 1);
  Exprs rows;
  for (size_t next = 1; rows.size() < count;) {
    Items fields;
    for (; fields.size() < width; ++next) {
      fields.push_back({next < args.size() ? args[next] : MakeLiteral(TypeId::kNull, {}),
                        "col" + std::to_string(fields.size())});
    }
    rows.push_back(Struct(fields));
  }
  return Call("array", std::move(rows), call.position);
}

Generator Resolver::Generate(const ast::Expr& call, const ast::Names& names, bool outer,
                             const Context& context) {
  const ast::ExprPtr by_place = ByPlace(call);
  kept_.push_back(by_place);
  const Exprs args = Arguments(*by_place, context);
  const bool of_variant = call.name.starts_with("variant");
  const bool makes_rows = call.name == "stack" || call.name == "json_tuple" || of_variant;
  if (!makes_rows && args.size() != 1)
    call.position.Fail("WRONG_NUM_ARGS.WITHOUT_SUGGESTION", call.name + " takes one argument.");
  const node::Generate generate{.collection = makes_rows ? GeneratedRows(call, args) : args[0],
                                .with_position = call.name.starts_with("pos") || of_variant,
                                .inlines = makes_rows || call.name.starts_with("inline"),
                                .outer = outer || call.name.ends_with("_outer")};
  const Type& type = generate.collection->type;
  const bool fits = generate.inlines
                        ? type.is(TypeId::kArray) && type.children()[0].type.is(TypeId::kStruct)
                        : type.is(TypeId::kArray) || type.is(TypeId::kMap);
  if (!fits) {
    call.position.Fail("DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE",
                       call.name + " takes an array " +
                           (generate.inlines ? "of structs" : "or a map") + ", not " +
                           Quoted(type) + ".");
  }
  Attributes output = GeneratedColumns(generate);
  if (!names.empty() && names.size() != output.size()) {
    call.position.Fail("UDTF_ALIAS_NUMBER_MISMATCH",
                       call.name + " gives " + std::to_string(output.size()) +
                           " columns, but has " + std::to_string(names.size()) + " aliases.");
  }
  for (size_t i = 0; i < names.size(); ++i) output[i].name = names[i];
  return {generate, std::move(output)};
}

Scope Resolver::Step(const ast::rel::LateralView& node, const ast::Relation& relation) {
  return LateralView(node, Input(relation));
}

Scope Resolver::LateralView(const ast::rel::LateralView& view, Scope input) {
  const ast::Expr& call = *view.generator;
  if (call.kind != ast::Expr::Kind::kCall || !IsGenerator(call.name))
    call.position.Fail("UNSUPPORTED_GENERATOR.NOT_GENERATOR",
                       "A LATERAL VIEW needs a generator, such as explode.");
  const Generator generator =
      Generate(call, view.columns, view.outer, ContextOf(input, "a generator"));
  input.plan = Extend(generator.node, input.plan, generator.output);
  for (const Attribute& attribute : generator.output) {
    ScopeColumn& column = input.columns.emplace_back(ScopeColumn::Of(attribute));
    if (!view.alias.empty()) column.qualifier = {view.alias};
  }
  return input;
}

Scope Resolver::Step(const ast::rel::Pivot& node, const ast::Relation& relation) {
  return Pivot(node, Input(relation));
}

Scope Resolver::Pivot(const ast::rel::Pivot& node, Scope input) {
  // A first pass over the aggregates finds the columns that they use, and their types.
  Selection trial(input);
  Context context = ContextOf(trial.input(), "a pivot");
  const ExprPtr column = Resolve(*node.column, context);
  context.selection = &trial;
  Items keys = node.group_by ? ResolveItems(*node.group_by, context) : Items{};
  context.allows_aggregates = true;
  const Items measures = ResolveItems(node.aggregates, context);
  Exprs used = {column};
  for (const AggregateCall& call : trial.aggregates()) {
    used.insert(used.end(), call.args.begin(), call.args.end());
    if (call.filter != nullptr) used.push_back(call.filter);
  }
  if (!node.group_by) keys = Unused(input, used);
  bool are_numbers = true;
  for (const Item& measure : measures) {
    if (!trial.UsesAggregate(*measure.expr))
      node.column->position.Fail("UNSUPPORTED_EXPR_FOR_OPERATOR",
                                 "A pivot needs an aggregate in " + measure.name + ".");
    are_numbers &= measure.expr->type.is_numeric() || measure.expr->type.is(TypeId::kBoolean);
  }

  Selection selection(std::move(input));
  context.scope = &selection.input();
  context.selection = &selection;
  selection.time_window = trial.time_window;
  selection.Group({});
  for (const Item& key : keys) {
    selection.AddKey(key.expr);
    selection.AddItem(key);
  }
  for (const ast::ExprPtr& value : node.values) {
    const ExprPtr literal = Constant(value, "a value of a pivot");
    const std::string label = OwnName(*value).value_or(
        literal->value.is_null()
            ? "null"
            : Display(literal->value, literal->type, config_.Text(settings::kTimeZone)));
    At(value->position,
       [&] { context.aggregate_filter = Call("<=>", {column, Cast(literal, column->type)}); });
    for (Item& item : ResolveItems(node.aggregates, context)) {
      item.name = measures.size() == 1 ? label : label + "_" + item.name;
      // If all are numbers, Spark gives NULL where there are no rows, even for a count.
      if (are_numbers && (item.expr->kind != Expr::Kind::kColumn || !item.expr->nullable)) {
        AggregateCall rows = ResolveAggregate("count", {}, config_);
        rows.filter = context.aggregate_filter;
        const ExprPtr has_rows =
            Call(">", {selection.AddAggregate(rows, "rows"), IntegerLiteral(TypeId::kLong, 0)});
        item.expr = Call("case", {has_rows, item.expr, MakeLiteral(item.expr->type, {})});
      }
      selection.AddItem(std::move(item));
    }
  }
  return Finish(selection);
}

Scope Resolver::Step(const ast::rel::Unpivot& node, const ast::Relation& relation) {
  return Unpivot(node, Input(relation), relation.position);
}

Scope Resolver::Unpivot(const ast::rel::Unpivot& node, const Scope& input,
                        const ast::Position& at) {
  const Context context = ContextOf(input, "an unpivot");
  Items ids = node.ids ? ResolveItems(*node.ids, context) : Items{};
  std::vector<std::pair<std::string, Items>> groups;
  Exprs used;
  for (const ast::rel::Unpivot::Group& group : node.groups) {
    const Items columns = ResolveItems(group.columns, context);
    ast::Names names;
    for (const Item& item : columns) {
      names.push_back(item.name);
      used.push_back(item.expr);
    }
    groups.emplace_back(group.label.empty() ? Joined(names, "_") : group.label, columns);
  }
  for (const Item& id : ids) used.push_back(id.expr);
  if (!node.ids) ids = Unused(input, used);
  for (const Item& item : groups.empty() ? Unused(input, used) : Items{})
    groups.emplace_back(item.name, Items{item});
  if (groups.empty()) at.Fail("UNPIVOT_REQUIRES_VALUE_COLUMNS", "There is no column to unpivot.");

  Attributes values;
  for (const std::string& name : node.value_names)
    values.push_back(Attribute::New(name, TypeId::kNull, false));
  for (const auto& [label, columns] : groups) {
    if (columns.size() != values.size())
      at.Fail("UNPIVOT_VALUE_SIZE_MISMATCH",
              "Each group needs " + std::to_string(values.size()) + " columns.");
    for (size_t i = 0; i < values.size(); ++i) {
      const Type& type = columns[i].expr->type;
      const auto common = CommonTypeWithoutText(values[i].type, type);
      if (!common) {
        at.Fail("UNPIVOT_VALUE_DATA_TYPE_MISMATCH",
                QuotedName({columns[i].name}) + " is " + Quoted(type) +
                    ", but those before it are " + Quoted(values[i].type) + ".");
      }
      values[i].type = *common;
      values[i].nullable |= columns[i].expr->nullable;
    }
  }

  Attributes output;
  for (const Item& id : ids)
    output.push_back({NewColumnId(), id.name, id.expr->type, id.expr->nullable, id.metadata});
  output.push_back(Attribute::New(node.label_name, TypeId::kString, false));
  output.insert(output.end(), values.begin(), values.end());
  node::Expand expand;
  for (const auto& [label, columns] : groups) {
    Exprs& row = expand.projections.emplace_back();
    for (const Item& id : ids) row.push_back(id.expr);
    row.push_back(StringLiteral(label));
    for (size_t i = 0; i < values.size(); ++i) row.push_back(Cast(columns[i].expr, values[i].type));
  }
  Scope scope = Scope::Of(MakePlan(std::move(expand), {input.plan}, std::move(output)));
  for (size_t i = 0; i < ids.size(); ++i)
    scope.columns[i] = {scope.columns[i].attribute, ids[i].qualifier, ids[i].identity};
  if (!node.keeps_nulls) {
    Exprs tests;
    for (const Attribute& value : values) tests.push_back(Call("isnotnull", {value.AsExpr()}));
    scope.plan =
        MakePlan(node::Filter{tests.size() == 1 ? tests[0] : Call("or", tests)}, scope.plan);
  }
  return scope;
}

}  // namespace minispark::sql
