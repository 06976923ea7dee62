#include <algorithm>
#include <numeric>

#include "driver/sql/analyzer/selection.h"
#include "driver/sql/parser/spelling.h"
#include "executor/sql/functions/coercion.h"

namespace minispark::sql {
namespace {

using Kind = ast::Expr::Kind;
using Pipe = ast::rel::Select::Pipe;
using Sets = std::vector<std::vector<size_t>>;

// The place among `count` items that `expr` stands for, if it is an integer.
std::optional<size_t> Ordinal(const ast::Expr& expr, size_t count, const std::string& clause) {
  if (expr.kind != Kind::kLiteral || !expr.type.is(TypeId::kInt) || expr.value.is_null()) return {};
  const auto number = static_cast<int>(expr.value.integer());
  if (number < 1 || number > count) {
    expr.position.Fail(clause + "_BY_POS_OUT_OF_RANGE",
                       clause + " BY position " + std::to_string(number) + " is not from 1 to " +
                           std::to_string(count) + ".");
  }
  return number - 1;
}

const ast::Expr& WithoutAlias(const ast::ExprPtr& expr) {
  return expr->kind == Kind::kAlias ? *expr->args[0] : *expr;
}

bool HasAggregate(const ast::Expr& expr) {
  if (expr.kind == Kind::kCall && expr.window == nullptr &&
      FindFunction(expr.name) == FunctionKind::kAggregate)
    return true;
  return std::ranges::any_of(expr.args, [](const ast::ExprPtr& arg) { return HasAggregate(*arg); });
}

Sets Rollup(std::vector<size_t> keys) {
  Sets sets = {keys};
  while (!keys.empty()) {
    keys.pop_back();
    sets.push_back(keys);
  }
  return sets;
}

Sets Cube(const std::vector<size_t>& keys) {
  if (keys.size() > 12)
    ast::Position().Fail("GROUPING_SIZE_LIMIT_EXCEEDED", "A cube may have at most 12 keys.");
  Sets sets(size_t{1} << keys.size());
  for (size_t set = 0; set < sets.size(); ++set) {
    for (size_t i = 0; i < keys.size(); ++i) {
      if ((set >> (keys.size() - 1 - i) & 1) == 0) sets[set].push_back(keys[i]);
    }
  }
  return sets;
}

}  // namespace

Scope Resolver::Step(const ast::rel::Select& node, const ast::Relation& relation) {
  return Select(node, SelectInput(relation), nullptr);
}

Scope Resolver::Select(const ast::rel::Select& node, Scope input, const ast::rel::Sort* sort,
                       bool looks_below) {
  if (node.pipe == Pipe::kAggregate) return PipeAggregate(node, std::move(input), sort);
  // It is large, and this frame is on the stack once for each nested subquery.
  const auto selection = std::make_unique<Selection>(std::move(input));
  Scope& scope = selection->input();
  Context context = ContextOf(scope, "a WHERE clause");
  if (node.where != nullptr)
    scope.plan = MakePlan(node::Filter{Condition(*node.where, context)}, scope.plan);

  selection->windows = &node.windows;
  selection->distinct = node.distinct;
  context.selection = selection.get();
  context.place = "a SELECT list";
  context.allows_aggregates = context.allows_windows = true;
  context.aliases = Context::Aliases::kAfterColumns;
  for (size_t i = 0; node.group_by && i < node.group_by->keys.size(); ++i) {
    const ast::Expr& key = WithoutAlias(node.group_by->keys[i]);
    if (!IsTimeWindow(key)) continue;
    TimeWindow(key, context);
    selection->time_window->is_key = true;
  }
  for (const ast::ExprPtr& item : node.items) AddItem(item, context);
  if (node.pipe == Pipe::kPlain && selection->is_grouped()) {
    node.items.back()->position.Fail("PIPE_OPERATOR_CONTAINS_AGGREGATE_FUNCTION",
                                     "After |>, only AGGREGATE can have an aggregate function.");
  }
  if (node.group_by) GroupBy(node, context);
  if (node.having != nullptr) {
    if (!node.group_by) selection->Group({});
    context.place = "a HAVING clause";
    context.allows_windows = false;
    context.aliases = Context::Aliases::kAfterGroupKeys;
    selection->having = Condition(*node.having, context);
  }
  if (sort != nullptr) {
    context.place = "the ORDER BY clause of a query that does not aggregate";
    context.allows_aggregates = selection->is_grouped();
    context.allows_windows = true;
    context.aliases = Context::Aliases::kFirst;
    context.looks_below = looks_below;
    selection->sort = {SortKeys(*sort, context), sort->global};
    for (const SortKey& key : selection->sort.keys) {
      if (looks_below) scope.Provide(*key.expr);
    }
  }
  if (!selection->is_grouped() || sort != nullptr || node.distinct || selection->has_row_stages())
    return Finish(*selection);
  const auto groups = std::make_shared<Selection>(*selection);
  groups->windows = nullptr;
  Scope result = Finish(*selection);
  result.fallback = std::make_shared<Fallback>(Fallback{result.plan, groups});
  return result;
}

Scope Resolver::PipeAggregate(const ast::rel::Select& node, Scope input,
                              const ast::rel::Sort* sort) {
  for (const ast::ExprPtr& item : node.items) {
    if (HasAggregate(*item)) continue;
    item->position.Fail(
        "PIPE_OPERATOR_AGGREGATE_EXPRESSION_CONTAINS_NO_AGGREGATE_FUNCTION",
        "Each item of AGGREGATE needs an aggregate function. Put keys after GROUP BY.");
  }
  const auto plain = std::make_shared<ast::rel::Select>(node);
  kept_.push_back(plain);
  plain->pipe = Pipe::kNone;
  const ScopeColumns columns = input.Visible();
  ast::Exprs& keys = plain->group_by->keys;
  for (ast::ExprPtr& key : keys) {
    const std::optional<size_t> place = Ordinal(*key, columns.size(), "GROUP");
    if (!place) continue;
    ast::Name name = columns[*place].qualifier;
    name.push_back(columns[*place].attribute.name);
    key = ast::Column(std::move(name), key->position);
  }
  plain->items.insert(plain->items.begin(), keys.begin(), keys.end());
  return Select(*plain, std::move(input), sort);
}

void Resolver::AddItem(const ast::ExprPtr& item, const Context& context) {
  const bool has_alias = item->kind == Kind::kAlias;
  const ast::Expr& inner = WithoutAlias(item);
  if (inner.kind == Kind::kCall && IsGenerator(inner.name))
    return context.selection->AddGenerator(
        Generate(inner, has_alias ? item->parts : ast::Names{}, /*outer=*/false, context));
  for (Item& resolved : ResolveItems({item}, context))
    context.selection->AddItem(std::move(resolved));
}

void Resolver::GroupBy(const ast::rel::Select& node, Context context) {
  Selection& selection = *context.selection;
  context.place = "a GROUP BY clause";
  context.allows_aggregates = context.allows_windows = false;
  const auto add = [&](const ExprPtr& used, const ast::Position& at, const char* if_aggregate) {
    const ExprPtr key = selection.Definition(used);
    if (selection.UsesAggregate(*key))
      at.Fail(if_aggregate, "A key of GROUP BY cannot use an aggregate.");
    if (selection.UsesStage(*key)) {
      at.Fail("UNSUPPORTED_EXPR_FOR_OPERATOR",
              "A key of GROUP BY cannot use a window function or a generator. Use a subquery.");
    }
    if (Contains(key->type, TypeId::kVariant))
      at.Fail("GROUP_EXPRESSION_TYPE_IS_NOT_ORDERABLE", "A key of GROUP BY cannot hold a variant.");
    return selection.AddKey(key);
  };
  const auto add_all = [&](const ast::Exprs& keys) {
    std::vector<size_t> places;
    for (const ast::ExprPtr& key : keys) {
      const Items& items = selection.items();
      if (const auto place = node.ordinals ? Ordinal(*key, items.size(), "GROUP") : std::nullopt) {
        places.push_back(add(items[*place].expr, key->position, "GROUP_BY_POS_AGGREGATE"));
        continue;
      }
      for (const Item& item : ResolveItems({key}, context))
        places.push_back(add(item.expr, key->position, "GROUP_BY_AGGREGATE"));
    }
    return places;
  };

  using enum ast::rel::Grouping::Kind;
  const ast::rel::Grouping& grouping = *node.group_by;
  const std::vector<size_t> keys = add_all(grouping.keys);
  Sets sets;
  if (grouping.kind == kRollup) sets = Rollup(keys);
  if (grouping.kind == kCube) sets = Cube(keys);
  for (const ast::Exprs& set : grouping.sets) sets.push_back(add_all(set));
  for (size_t i = 0; grouping.kind == kAll && i < selection.items().size(); ++i) {
    const ExprPtr item = selection.Definition(selection.items()[i].expr);
    if (!selection.UsesAggregate(*item)) add(item, {}, "");
  }
  selection.Group(std::move(sets));
}

std::vector<SortKey> Resolver::SortKeys(const ast::rel::Sort& sort, const Context& context) {
  const Items& items = context.selection->items();
  std::vector<SortKey> keys;
  for (const ast::ExprPtr& key : sort.keys) {
    const ast::Expr& value = key->kind == Kind::kSortKey ? *key->args[0] : *key;
    const SortOrder order{key->descending, key->nulls_first};
    const bool is_all = sort.ordinals && sort.keys.size() == 1 && value.kind == Kind::kColumn &&
                        SameLetters(Joined(value.parts, "."), "all") && !FindColumn(value, context);
    if (is_all) {
      for (const Item& item : items) keys.push_back({item.expr, order});
    } else if (const auto place =
                   sort.ordinals ? Ordinal(value, items.size(), "ORDER") : std::nullopt) {
      keys.push_back({context.selection->Refer(*place), order});
    } else {
      keys.push_back(ResolveSortKey(*key, context));
    }
    if (!keys.empty()) CheckOrdered(keys.back().expr->type, key->position);
  }
  return keys;
}

Scope Resolver::Step(const ast::rel::WithColumns& node, const ast::Relation& relation) {
  Scope input = Input(relation);
  const size_t old_count = input.Visible().size();
  ast::rel::Select select{{ast::Make({.kind = Kind::kStar})}};
  select.items.insert(select.items.end(), node.columns.begin(), node.columns.end());
  if (node.only_replaces) select.pipe = Pipe::kPlain;
  Scope scope = Select(select, std::move(input), nullptr);
  const ScopeColumns all = std::move(scope.columns);
  scope.fallback = nullptr;
  scope.columns.assign(all.begin(), all.begin() + old_count);
  for (size_t added = old_count; added < all.size(); ++added) {
    bool replaces = false;
    for (size_t i = 0; i < added && !all[added].hidden; ++i) {
      if (!SameName(all[i].attribute.name, all[added].attribute.name)) continue;
      if (i >= old_count)
        relation.position.Fail("COLUMN_ALREADY_EXISTS",
                               QuotedName({all[i].attribute.name}) + " is given twice.");
      scope.columns[i] = all[added];
      replaces = true;
    }
    if (!replaces && node.only_replaces && !all[added].hidden)
      FailUnknownColumn(*ast::Column({all[added].attribute.name}, relation.position),
                        {.scope = &scope});
    if (!replaces) scope.columns.push_back(all[added]);
  }
  return scope;
}

}  // namespace minispark::sql
