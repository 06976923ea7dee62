// What the rules of grammar.yy build, where that takes more than a line.
#pragma once

#include "driver/sql/parser/ast.h"

namespace minispark::sql::parsing {

template <class T>
std::vector<T> Append(std::vector<T> items, std::type_identity_t<T> item) {
  items.push_back(std::move(item));
  return items;
}

// The one operand, or a call of all.
ast::ExprPtr Chain(const std::string& name, ast::Exprs operands, const ast::Position& at);
ast::ExprPtr NotIf(bool negated, ast::ExprPtr condition);
ast::ExprPtr Boolean(bool value, const ast::Position& at);
ast::ExprPtr Cast(std::string name, ast::ExprPtr value, Type type, const ast::Position& at);
ast::ExprPtr Aliases(ast::ExprPtr value, ast::Names names);
ast::ExprPtr SortKey(ast::ExprPtr value, bool descending, std::optional<bool> nulls_first);
// `base.name`
ast::ExprPtr Member(const ast::ExprPtr& base, std::string name, const ast::Position& at);
// `base[key]`
ast::ExprPtr Element(const ast::ExprPtr& base, const ast::ExprPtr& key, const ast::Position& at);
// `variant:`, whose path the two above make longer.
ast::ExprPtr PathRoot(ast::ExprPtr variant, const ast::Position& at);
// `base.* EXCEPT (...)`. The base may be null.
ast::ExprPtr Star(const ast::ExprPtr& base, ast::Exprs except, const ast::Position& at);
ast::ExprPtr Lambda(const ast::ExprPtr& parameters, ast::ExprPtr body);
// `value` is for "in".
ast::ExprPtr Subquery(std::string name, ast::RelationPtr query, const ast::ExprPtr& value,
                      const ast::Position& at);
// `value LIKE ANY (...)`, whose `joiner` is "or".
ast::ExprPtr LikeEach(const std::string& name, const std::string& joiner, bool negated,
                      const ast::ExprPtr& value, const ast::Exprs& patterns);
// `call` needs only its name, arguments and clauses.
ast::ExprPtr FunctionCall(ast::Expr call, const ast::Position& at);
// `name(first FROM rest[0] FOR rest[1])`
ast::ExprPtr CallWithFrom(const std::string& name, const ast::ExprPtr& first, ast::Exprs rest,
                          const ast::Position& at);
// The parts of (a, b), or else the expression itself.
ast::Exprs PartsOfRow(const ast::ExprPtr& row);

// `elements` may be calls of "rollup", "cube" and "grouping sets".
ast::rel::Grouping GroupBy(const ast::Exprs& elements);
// `hints` are calls.
ast::RelationPtr Select(ast::rel::Select select, ast::RelationPtr from, const ast::Exprs& hints,
                        const ast::Position& at);
ast::RelationPtr Limit(ast::RelationPtr input, ast::ExprPtr rows, ast::ExprPtr offset);
ast::RelationPtr InlineTable(const ast::Exprs& rows, const ast::Position& at);
ast::RelationPtr Aliased(ast::RelationPtr input, ast::rel::Alias alias);
ast::RelationPtr Clustered(ast::RelationPtr input, const ast::Exprs& keys, const ast::Position& at);
// `join` has only its right input so far.
ast::RelationPtr Join(ast::RelationPtr left, const ast::RelationPtr& join);
ast::RelationPtr PipeSet(ast::RelationPtr input, const ast::Exprs& aliases);
double NumberOf(const ast::Expr& constant);

// The next four make a step that lacks its input, and this gives it one.
ast::RelationPtr On(const ast::RelationPtr& step, ast::RelationPtr input);
ast::RelationPtr Sample(double fraction, const ast::ExprPtr& seed, const ast::Position& at);
// `groups` are columns or rows of them, perhaps with aliases.
ast::RelationPtr Unpivot(ast::rel::Unpivot unpivot, const ast::Exprs& groups,
                         const ast::Position& at);
ast::RelationPtr PipeSelect(ast::rel::Select select, const ast::Position& at);
ast::RelationPtr PipeAggregate(ast::Exprs items, ast::Exprs keys, const ast::Position& at);

// Queries with one operator between them, so that a long UNION ALL is one node.
struct SetChain {
  ast::rel::SetOperation operation;
  std::vector<ast::RelationPtr> inputs;
};
SetChain Extend(SetChain chain, ast::rel::SetOperation operation, ast::RelationPtr input);
ast::RelationPtr Finish(SetChain chain);

struct Ctes {
  // Each is a rel::Alias, with a CTE's name and columns.
  std::vector<ast::RelationPtr> definitions;
  bool recursive = false;
};
ast::RelationPtr With(Ctes ctes, ast::RelationPtr query);
// Lets the source and the subqueries of a DELETE, UPDATE or MERGE use them.
void ShareCtes(const Ctes& ctes, ast::Statement& statement);

// Gives it back, unless it nests too deeply.
Type CheckedType(Type type, const ast::Position& at);

}  // namespace minispark::sql::parsing
