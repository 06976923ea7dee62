// How the optimizer walks plans, and the pieces from which its rules build new ones.
//
// A query is several trees: its own, the input of each Shared node, and the plan of each subquery.
// Only `ForEachTree` goes from one to another. To all else, a Shared node is a leaf.
#pragma once

#include <map>
#include <set>

#include "driver/sql/plan.h"

namespace minispark::sql {

// Rewrites one node, keeping the ids and order of its output. Gives nothing for no change.
using Rule = std::optional<PlanPtr> (*)(const Plan& plan);
// It too keeps the output. It gives its argument for no change.
using Pass = std::function<PlanPtr(const PlanPtr&)>;

// Until no rule changes any node. Of those that apply to a node, the first wins.
PlanPtr ApplyRules(const PlanPtr& tree, const std::vector<Rule>& rules);
// Once for each node, from the leaves up.
PlanPtr RewriteUp(const PlanPtr& tree, const Pass& pass);
PlanPtr RewriteInputs(const PlanPtr& plan, const Pass& pass);
// Keeps the plan itself if `rewrite` keeps each of the node's own expressions.
PlanPtr RewriteExprs(const PlanPtr& plan, const std::function<ExprPtr(const ExprPtr&)>& rewrite);
// Once for each tree, after those that it uses.
PlanPtr ForEachTree(const PlanPtr& query, const Pass& pass);

bool AnyNode(const PlanPtr& tree, const std::function<bool(const Plan&)>& test);
// Of all the query's trees.
void ForEachNode(const PlanPtr& query, const std::function<void(const Plan&)>& visit);
bool AnyTree(const PlanPtr& query, const std::function<bool(const PlanPtr&)>& test);
Exprs ExprsOf(const Plan& plan);
bool HasVolatile(const Plan& plan);
bool CallsPython(const Plan& plan);

using ColumnSet = std::set<ColumnId>;
ColumnSet SetOf(const Attributes& attributes);
void AddColumns(const ExprPtr& expr, ColumnSet& columns);
bool UsesAny(const ExprPtr& expr, const ColumnSet& columns);
bool UsesOnly(const ExprPtr& expr, const ColumnSet& columns);
bool Contains(const Exprs& exprs, const ExprPtr& expr);
// The outputs of the plan that the expressions use.
Attributes UsedOf(const Plan& plan, const Exprs& exprs);

using Substitution = std::map<ColumnId, ExprPtr>;
// Of as many of the attributes as there are expressions.
Substitution Defining(const Attributes& attributes, const Exprs& exprs);
ExprPtr Substitute(const ExprPtr& expr, const Substitution& substitution);
// In all of the node's own expressions.
PlanPtr Substituted(const PlanPtr& plan, const Substitution& substitution);

// An equality whose operands come from the two sides of a join.
struct JoinKey {
  ExprPtr left;
  ExprPtr right;
};
std::optional<JoinKey> AsJoinKey(const ExprPtr& condition, const ColumnSet& left,
                                 const ColumnSet& right);

// A call that gives a boolean.
ExprPtr MakeTest(std::string name, Exprs args);
// FALSE for none.
ExprPtr MakeOr(Exprs conditions);
// Null for none.
ExprPtr JoinCondition(Exprs conditions);
ExprPtr WithArgs(const Expr& call, Exprs args);
Attribute NewAttributeFor(const ExprPtr& expr);

template <class T>
std::vector<T> Concat(std::vector<T> first, const std::vector<T>& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

// What the node passes on from its inputs follows the new ones.
PlanPtr WithInputs(const Plan& plan, std::vector<PlanPtr> inputs);
// These three give `input` itself if there is nothing to do.
PlanPtr Filtered(const PlanPtr& input, Exprs conditions);
PlanPtr Selected(const PlanPtr& input, const Attributes& output);
PlanPtr Extended(const PlanPtr& input, const Exprs& exprs, const Attributes& added);
// The same rows, computed once however many copies are made of the result.
PlanPtr AsShared(const PlanPtr& plan);
// The rows of a Shared node, from a copy of its own.
PlanPtr Unshared(const Plan& use);
// Whether it is a Project of nothing but columns.
bool IsPlainProject(const Plan& plan);

}  // namespace minispark::sql
