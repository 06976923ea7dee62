// A plan with the names by which its columns are known.
#pragma once

#include <map>

#include "driver/sql/analyzer/analyzer.h"

namespace minispark::sql {

struct ScopeColumn {
  // A new column, which no qualifier names.
  static ScopeColumn Of(const Attribute& attribute) { return {attribute, {}, NewColumnId()}; }

  // Its name may differ from that in the plan.
  Attribute attribute;
  ast::Name qualifier;
  // Stays the same while steps pass the column on, even if they must give it a new id. Two columns
  // of one name are not ambiguous if this is the same.
  int identity = 0;
  // Like the right key of a USING join: it has a name, but is not part of the result.
  bool hidden = false;
};
using ScopeColumns = std::vector<ScopeColumn>;

// The DataFrames that one was made of, by which `df["a"]` finds its column.
struct Lineage {
  struct Parent {
    std::shared_ptr<const Lineage> lineage;
    // The identities that the parent's columns have here. Empty if they are unchanged.
    std::map<int, int> renewed;
  };

  std::vector<Parent> parents;
  int depth = 1;
};

class Selection;

// What a filter or a sort tries, if the columns of its input do not have what it names.
struct Fallback {
  // It is only for a scope that still has this plan.
  PlanPtr plan;
  // Either the aggregate that gave the rows, to which it may add calls,
  std::shared_ptr<const Selection> groups;
  // or what a cache stands for or, with `distinct_by`, what lost its duplicates.
  std::shared_ptr<const Scope> input;
  std::optional<ast::Names> distinct_by;
  // The filters since.
  ast::Exprs conditions;
};

struct Scope {
  // All of the plan's output.
  static Scope Of(PlanPtr plan);

  ScopeColumns Visible() const;
  // A plan that gives just those, by their names.
  PlanPtr Result() const;
  // What is outside sees only the result, by this qualifier.
  void Qualify(const ast::Name& qualifier);
  // Makes the plan give the columns of `below` that `expr` uses.
  void Provide(const Expr& expr);
  // The same for a second use in one query, with new ids and identities.
  Scope Renewed(std::map<int, int>* identities = nullptr) const;
  // Gives the columns the ids and nullability of `output`, which matches the plan's by place.
  void Rebind(const Attributes& output);

  // It may give more than `columns`.
  PlanPtr plan;
  ScopeColumns columns;
  // The input of the last projection, whose columns a filter or a sort may still use.
  std::shared_ptr<const Scope> below;
  std::shared_ptr<const Fallback> fallback;
  // The name of a join hint, in lower case.
  std::string hint;
  std::shared_ptr<const Lineage> lineage;
  // The longest chain of steps that made it.
  int depth = 0;
};

// All of the table's columns.
Scope ScanOf(const std::shared_ptr<const Table>& table);
// From 0.
std::vector<int> Places(size_t count);

// The identities that a column of `ancestor` has in `lineage`, each with the number of steps.
std::map<int, int> TraceIdentity(const Lineage& lineage, const Lineage& ancestor, int identity);

// A column for each expression. One of the input keeps its id, the first time.
Attributes OutputFor(const Exprs& exprs, const PlanPtr& input);
PlanPtr Project(const PlanPtr& input, Exprs exprs);
// The input's output, and then `added`.
PlanPtr Extend(Plan::Node node, const PlanPtr& input, const Attributes& added);
PlanPtr AddColumn(const PlanPtr& input, const Attribute& attribute, ExprPtr expr);
PlanPtr Distinct(const PlanPtr& input);
// Throws if the type, whose values are to be told apart, has a variant in it.
void RefuseVariant(const Type& compared);

// Replaces every column, also in subqueries. `replace` gives its argument to keep it.
using Replacer = std::function<ExprPtr(const ExprPtr&)>;
ExprPtr ReplaceColumns(const ExprPtr& expr, const Replacer& replace);
// The call with other arguments. It may be NULL if one of them newly may.
ExprPtr WithArgs(const ExprPtr& call, Exprs args);
// Whether the plan uses one of these columns of another.
bool UsesAnyOf(const PlanPtr& plan, const Attributes& columns);

}  // namespace minispark::sql
