#include "driver/sql/parser/actions.h"

#include <algorithm>
#include <cmath>

#include "driver/sql/parser/literals.h"
#include "driver/sql/parser/rewrite.h"
#include "driver/sql/parser/spelling.h"

namespace minispark::sql::parsing {
namespace {

using Kind = ast::Expr::Kind;
using Sets = std::vector<ast::Exprs>;

bool IsBareName(const ast::Expr& expr) {
  return expr.kind == Kind::kColumn && expr.parts.size() == 1;
}

bool IsWord(const ast::Expr& expr, std::string_view word) {
  return IsBareName(expr) && SameLetters(expr.parts[0], word);
}

// The YEAR of EXTRACT(YEAR FROM day) is no column.
ast::ExprPtr UnitAsText(const ast::ExprPtr& unit) {
  return IsBareName(*unit) ? StringLiteral(unit->parts[0], unit->position) : unit;
}

// Each of `left` with each of `right`.
Sets Product(const Sets& left, const Sets& right, const ast::Position& at) {
  if (left.size() * right.size() > 4096)
    at.Fail("GROUPING_SIZE_LIMIT_EXCEEDED", "A query may have at most 4096 grouping sets.");
  Sets sets;
  for (const ast::Exprs& first : left) {
    for (const ast::Exprs& second : right) {
      ast::Exprs& set = sets.emplace_back(first);
      set.insert(set.end(), second.begin(), second.end());
    }
  }
  return sets;
}

bool MakesSets(const ast::ExprPtr& element) {
  return element->IsCall("rollup") || element->IsCall("cube") || element->IsCall("grouping sets");
}

Sets SetsOf(const ast::ExprPtr& element) {
  if (!MakesSets(element)) return {PartsOfRow(element)};
  Sets sets;
  if (element->name != "grouping sets") sets.emplace_back();
  for (const ast::ExprPtr& arg : element->args) {
    if (element->name == "cube") {
      sets = Product(sets, {PartsOfRow(arg), {}}, arg->position);
    } else if (element->name == "rollup") {
      if (sets.size() > 64)
        arg->position.Fail("GROUPING_SIZE_LIMIT_EXCEEDED", "ROLLUP takes 64 keys.");
      sets.insert(sets.begin(), Product({sets[0]}, {PartsOfRow(arg)}, arg->position)[0]);
    } else {
      std::ranges::move(SetsOf(arg), std::back_inserter(sets));
    }
  }
  return sets;
}

ast::ExprPtr LongerPath(ast::Expr path, const std::string& step, const ast::Position& at) {
  path.args[1] = StringLiteral(path.args[1]->value.bytes() + step, at);
  return ast::Make(std::move(path));
}

ast::ExprPtr PathField(const ast::ExprPtr& path, const std::string& name, const ast::Position& at) {
  ast::Expr named = *path;
  named.parts = {name};
  const bool is_plain = !name.empty() && name.find_first_of(".[") == std::string::npos;
  return LongerPath(std::move(named), is_plain ? "." + name : "['" + name + "']", at);
}

int DepthOf(const Type& type) {
  int depth = 0;
  for (const Field& child : type.children()) depth = std::max(depth, DepthOf(child.type));
  return depth + 1;
}

}  // namespace

ast::ExprPtr Chain(const std::string& name, ast::Exprs operands, const ast::Position& at) {
  return operands.size() == 1 ? operands[0] : ast::Call(name, std::move(operands), at);
}

ast::ExprPtr NotIf(bool negated, ast::ExprPtr condition) {
  if (!negated) return condition;
  return ast::Call("not", {condition}, condition->position);
}

ast::ExprPtr Boolean(bool value, const ast::Position& at) {
  return ast::Literal(TypeId::kBoolean, Value::Integer(value), at);
}

ast::ExprPtr Cast(std::string name, ast::ExprPtr value, Type type, const ast::Position& at) {
  return ast::Make(ast::Expr{.kind = Kind::kCast,
                             .name = std::move(name),
                             .args = {std::move(value)},
                             .type = std::move(type),
                             .position = at});
}

ast::ExprPtr Aliases(ast::ExprPtr value, ast::Names names) {
  ast::Expr alias = *ast::Alias(std::move(value), "");
  alias.parts = std::move(names);
  return ast::Make(std::move(alias));
}

ast::ExprPtr SortKey(ast::ExprPtr value, bool descending, std::optional<bool> nulls_first) {
  ast::Position at = value->position;
  return ast::Make(ast::Expr{.kind = Kind::kSortKey,
                             .args = {std::move(value)},
                             .descending = descending,
                             .nulls_first = nulls_first.value_or(!descending),
                             .position = std::move(at)});
}

ast::ExprPtr Member(const ast::ExprPtr& base, std::string name, const ast::Position& at) {
  if (base->IsCall(":")) return PathField(base, name, at);
  if (base->kind != Kind::kColumn)
    return ast::Call("get_field", {base, StringLiteral(std::move(name), at)}, at);
  ast::CheckDepth(static_cast<int>(base->parts.size()), at);
  return ast::Column(Append(base->parts, std::move(name)), base->position);
}

ast::ExprPtr Element(const ast::ExprPtr& base, const ast::ExprPtr& key, const ast::Position& at) {
  if (!base->IsCall(":")) return ast::Call("get_item", {base, key}, at);
  if (key->kind != Kind::kLiteral || !(key->type.is(TypeId::kString) || key->type.is(TypeId::kInt)))
    key->position.Fail("PARSE_SYNTAX_ERROR", "Expected a string or an integer in the path.");
  if (key->type.is(TypeId::kString)) return PathField(base, key->value.bytes(), at);
  return LongerPath(*base, "[" + std::to_string(static_cast<int>(key->value.integer())) + "]", at);
}

ast::ExprPtr PathRoot(ast::ExprPtr variant, const ast::Position& at) {
  return ast::Call(":", {std::move(variant), StringLiteral("$", at)}, at);
}

ast::ExprPtr Star(const ast::ExprPtr& base, ast::Exprs except, const ast::Position& at) {
  if (base != nullptr && base->kind != Kind::kColumn)
    at.Fail("PARSE_SYNTAX_ERROR", "Only the name of a table or a struct may stand before '.*'.");
  return ast::Make(ast::Expr{.kind = Kind::kStar,
                             .parts = base ? base->parts : ast::Name{},
                             .args = std::move(except),
                             .position = at});
}

ast::ExprPtr Lambda(const ast::ExprPtr& parameters, ast::ExprPtr body) {
  ast::Expr lambda{
      .kind = Kind::kLambda, .args = {std::move(body)}, .position = parameters->position};
  for (const ast::ExprPtr& parameter : PartsOfRow(parameters)) {
    if (!IsBareName(*parameter))
      parameter->position.Fail("PARSE_SYNTAX_ERROR", "Expected a parameter's name before '->'.");
    lambda.parts.push_back(parameter->parts[0]);
  }
  return ast::Make(std::move(lambda));
}

ast::ExprPtr Subquery(std::string name, ast::RelationPtr query, const ast::ExprPtr& value,
                      const ast::Position& at) {
  return ast::Make(ast::Expr{.kind = Kind::kSubquery,
                             .name = std::move(name),
                             .args = value ? PartsOfRow(value) : ast::Exprs{},
                             .query = std::move(query),
                             .position = at});
}

ast::ExprPtr LikeEach(const std::string& name, const std::string& joiner, bool negated,
                      const ast::ExprPtr& value, const ast::Exprs& patterns) {
  ast::Exprs tests;
  for (const ast::ExprPtr& pattern : patterns)
    tests.push_back(NotIf(negated, ast::Call(name, {value, pattern}, pattern->position)));
  return Chain(joiner, std::move(tests), value->position);
}

ast::ExprPtr FunctionCall(ast::Expr call, const ast::Position& at) {
  call.kind = Kind::kCall;
  call.name = Lower(call.name);
  call.position = at;
  if (call.args.size() == 3 &&
      IsAmong(call.name,
              "timestampadd dateadd date_add timestampdiff datediff date_diff timediff")) {
    call.name = call.name.ends_with("add") ? "timestampadd" : "timestampdiff";
    call.args[0] = UnitAsText(call.args[0]);
  }
  return ast::Make(std::move(call));
}

ast::ExprPtr CallWithFrom(const std::string& name, const ast::ExprPtr& first, ast::Exprs rest,
                          const ast::Position& at) {
  const bool takes_from =
      IsAmong(name, "substring substr") || (rest.size() == 1 && IsAmong(name, "extract trim"));
  if (!takes_from)
    at.Fail("PARSE_SYNTAX_ERROR", "Put commas between the arguments of " + name + ".");
  rest.insert(rest.begin(), SameLetters(name, "extract") ? UnitAsText(first) : first);
  return ast::Call(Lower(name), std::move(rest), at);
}

ast::Exprs PartsOfRow(const ast::ExprPtr& row) {
  return row->IsCall("struct") ? row->args : ast::Exprs{row};
}

ast::rel::Grouping GroupBy(const ast::Exprs& elements) {
  using enum ast::rel::Grouping::Kind;
  if (elements.size() == 1 && IsWord(*elements[0], "all")) return {.kind = kAll};
  if (elements.size() == 1 && PartsOfRow(elements[0]).empty()) return {};
  if (std::ranges::none_of(elements, MakesSets)) return {.keys = elements};
  Sets sets(1);
  for (const ast::ExprPtr& element : elements)
    sets = Product(sets, SetsOf(element), element->position);
  return {.kind = kSets, .sets = std::move(sets)};
}

ast::RelationPtr Select(ast::rel::Select select, ast::RelationPtr from, const ast::Exprs& hints,
                        const ast::Position& at) {
  const auto partitions = [](const ast::ExprPtr& hint) {
    return IsAmong(hint->name, "coalesce repartition repartition_by_range rebalance");
  };
  for (const ast::ExprPtr& item : select.items) {
    if (from == nullptr && item->kind == Kind::kStar && item->parts.empty())
      item->position.Fail("INVALID_USAGE_OF_STAR_OR_REGEX", "SELECT * needs a FROM clause.");
  }
  std::vector<ast::RelationPtr> inputs;
  if (from != nullptr) inputs.push_back(std::move(from));
  for (const ast::ExprPtr& hint : hints) {
    if (!partitions(hint) && !inputs.empty())
      inputs = {ast::Make(ast::rel::Hint{hint->name, hint->args}, inputs, hint->position)};
  }
  select.ordinals = true;
  ast::RelationPtr query = ast::Make(std::move(select), std::move(inputs), at);
  // The first hint has the last word.
  for (size_t i = hints.size(); i-- > 0;) {
    if (partitions(hints[i]))
      query =
          ast::Make(ast::rel::Hint{hints[i]->name, hints[i]->args}, {query}, hints[i]->position);
  }
  return query;
}

ast::RelationPtr Limit(ast::RelationPtr input, ast::ExprPtr rows, ast::ExprPtr offset) {
  if (rows != nullptr && IsWord(*rows, "all")) rows = nullptr;
  if (rows == nullptr && offset == nullptr) return input;
  return ast::Make(ast::rel::Limit{std::move(rows), std::move(offset)}, {input}, input->position);
}

ast::RelationPtr InlineTable(const ast::Exprs& rows, const ast::Position& at) {
  ast::rel::Values values;
  for (const ast::ExprPtr& row : rows) values.rows.push_back(PartsOfRow(row));
  return ast::Make(std::move(values), {}, at);
}

ast::RelationPtr Aliased(ast::RelationPtr input, ast::rel::Alias alias) {
  if (alias.name.empty()) return input;
  return ast::Make(std::move(alias), {input}, input->position);
}

ast::RelationPtr On(const ast::RelationPtr& step, ast::RelationPtr input) {
  return ast::Make(step->node, {std::move(input)}, step->position);
}

double NumberOf(const ast::Expr& constant) {
  const Type& type = constant.type;
  if (constant.kind != Kind::kLiteral || !type.is_numeric())
    constant.position.Fail("PARSE_SYNTAX_ERROR", "Expected a number.");
  return type.is_floating()
             ? constant.value.real()
             : static_cast<double>(constant.value.integer()) / std::pow(10, type.scale());
}

ast::RelationPtr Sample(double fraction, const ast::ExprPtr& seed, const ast::Position& at) {
  ast::rel::Sample sample{fraction};
  if (!(fraction >= 0 && fraction <= 1))
    at.Fail("PARSE_SYNTAX_ERROR", "Expected a percentage from 0 to 100.");
  if (seed != nullptr) sample.seed = static_cast<int64_t>(seed->value.integer());
  return ast::Make(sample, {}, at);
}

ast::RelationPtr Unpivot(ast::rel::Unpivot unpivot, const ast::Exprs& groups,
                         const ast::Position& at) {
  for (const ast::ExprPtr& group : groups) {
    const bool has_label = group->kind == Kind::kAlias;
    unpivot.groups.push_back(
        {PartsOfRow(has_label ? group->args[0] : group), has_label ? group->parts[0] : ""});
  }
  return ast::Make(std::move(unpivot), {}, at);
}

ast::RelationPtr Join(ast::RelationPtr left, const ast::RelationPtr& join) {
  return ast::Make(join->node, {std::move(left), join->inputs[0]}, join->position);
}

ast::RelationPtr Clustered(ast::RelationPtr input, const ast::Exprs& keys,
                           const ast::Position& at) {
  return ast::Make(ast::rel::Sort{keys, false},
                   {ast::Make(ast::rel::Repartition{keys}, {std::move(input)}, at)}, at);
}

ast::RelationPtr PipeSelect(ast::rel::Select select, const ast::Position& at) {
  if (select.pipe == ast::rel::Select::Pipe::kNone) select.pipe = ast::rel::Select::Pipe::kPlain;
  return ast::Make(std::move(select), {}, at);
}

ast::RelationPtr PipeAggregate(ast::Exprs items, ast::Exprs keys, const ast::Position& at) {
  if (items.empty() && keys.empty())
    at.Fail("PARSE_SYNTAX_ERROR", "AGGREGATE needs an aggregate or GROUP BY.");
  if (std::ranges::any_of(keys, MakesSets)) {
    at.Fail("UNSUPPORTED_FEATURE.PIPE_OPERATOR_AGGREGATE_UNSUPPORTED_CASE",
            "AGGREGATE takes no ROLLUP or CUBE.");
  }
  return PipeSelect({.items = std::move(items),
                     .group_by = ast::rel::Grouping{.keys = std::move(keys)},
                     .pipe = ast::rel::Select::Pipe::kAggregate},
                    at);
}

ast::RelationPtr PipeSet(ast::RelationPtr input, const ast::Exprs& aliases) {
  for (const ast::ExprPtr& alias : aliases)
    input = ast::Make(ast::rel::WithColumns{{alias}, true}, {input}, alias->position);
  return input;
}

SetChain Extend(SetChain chain, ast::rel::SetOperation operation, ast::RelationPtr input) {
  if (chain.operation.kind != operation.kind || chain.operation.all != operation.all)
    chain = {operation, {Finish(std::move(chain))}};
  chain.inputs.push_back(std::move(input));
  return chain;
}

ast::RelationPtr Finish(SetChain chain) {
  if (chain.inputs.size() == 1) return chain.inputs[0];
  const ast::Position at = chain.inputs[0]->position;
  return ast::Make(chain.operation, std::move(chain.inputs), at);
}

ast::RelationPtr With(Ctes ctes, ast::RelationPtr query) {
  std::vector<ast::RelationPtr>& definitions = ctes.definitions;
  ast::rel::With with{.recursive = ctes.recursive};
  for (const ast::RelationPtr& definition : definitions)
    with.names.push_back(definition->As<ast::rel::Alias>()->name);
  const ast::Position at = definitions[0]->position;
  return ast::Make(std::move(with), Append(std::move(definitions), std::move(query)), at);
}

void ShareCtes(const Ctes& ctes, ast::Statement& statement) {
  const auto share = [&](ast::Expr& expr) {
    if (expr.kind == Kind::kSubquery) expr.query = With(ctes, expr.query);
  };
  if (statement.query != nullptr) statement.query = With(ctes, statement.query);
  statement.condition = ast::Rewritten(statement.condition, share);
  for (ast::RowChange& clause : statement.changes) ast::Rewrite(clause, share);
}

Type CheckedType(Type type, const ast::Position& at) {
  ast::CheckDepth(DepthOf(type), at);
  return type;
}

}  // namespace minispark::sql::parsing
