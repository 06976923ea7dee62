// Small rules that merge neighbouring nodes, or remove those that do nothing.
#include <algorithm>
#include <limits>

#include "driver/sql/optimizer/rules.h"
#include "driver/sql/tables/recursion.h"

namespace minispark::sql {
namespace {

using enum node::JoinType;

// Merging a long chain of projects would otherwise nest expressions without bound.
constexpr int kMaxMergedDepth = 64;

// The node's input, if the two are of these kinds.
template <class Upper, class Lower>
const Plan* InputOfKind(const Plan& plan) {
  return plan.As<Upper>() && plan.inputs[0]->As<Lower>() ? plan.inputs[0].get() : nullptr;
}

int DepthOf(const Expr& expr) {
  int depth = 0;
  for (const ExprPtr& arg : expr.args) depth = std::max(depth, DepthOf(*arg));
  return depth + 1;
}

// One in a lambda counts as two, since it is computed for each element.
void CountUses(const Expr& expr, int weight, std::map<ColumnId, int>& uses) {
  if (expr.kind == Expr::Kind::kColumn) uses[expr.id] += weight;
  for (const ExprPtr& arg : expr.args)
    CountUses(*arg, expr.kind == Expr::Kind::kLambda ? 2 : weight, uses);
}

bool IsEmpty(const PlanPtr& plan) {
  const auto* values = plan->As<node::Values>();
  return values != nullptr && values->rows.empty();
}

bool GivesNoRow(const Plan& plan) {
  if (plan.inputs.empty() || plan.As<node::Shared>()) return false;
  if (plan.As<node::Union>()) return std::ranges::all_of(plan.inputs, IsEmpty);
  const bool no_input = IsEmpty(plan.inputs[0]);
  if (const auto* join = plan.As<node::Join>()) {
    const bool no_right = IsEmpty(plan.inputs[1]);
    if (join->type == kInner || join->type == kSemi) return no_input || no_right;
    if (join->type == kFull) return no_input && no_right;
    return join->type == kRight ? no_right : no_input;
  }
  if (const auto* aggregate = plan.As<node::Aggregate>())
    return no_input && !aggregate->keys.empty();
  if (const auto* limit = plan.As<node::Limit>()) return no_input || limit->rows == 0;
  const auto* filter = plan.As<node::Filter>();
  return no_input || (filter != nullptr && IsLiteral(filter->condition) &&
                      filter->condition->value != Value::Integer(1));
}

PlanPtr WithoutSort(const PlanPtr& plan) {
  if (plan->As<node::Sort>()) return plan->inputs[0];
  const bool keeps_order = plan->As<node::Project>() || plan->As<node::Filter>();
  return keeps_order && !HasVolatile(*plan) ? RewriteInputs(plan, WithoutSort) : plan;
}

// Whether no two rows agree in all those columns.
bool IsUniqueOn(const Plan& plan, const ColumnSet& columns) {
  if (const auto* aggregate = plan.As<node::Aggregate>()) {
    return std::all_of(plan.output.begin(), plan.output.begin() + std::ssize(aggregate->keys),
                       [&](const Attribute& key) { return columns.contains(key.id); });
  }
  if (const auto* project = plan.As<node::Project>()) {
    ColumnSet below;
    for (size_t i = 0; i < plan.output.size(); ++i) {
      if (IsColumn(project->exprs[i]) && columns.contains(plan.output[i].id))
        below.insert(project->exprs[i]->id);
    }
    return IsUniqueOn(*plan.inputs[0], below);
  }
  const auto* join = plan.As<node::Join>();
  const bool only_drops_rows =
      join != nullptr ? join->type >= kSemi : plan.As<node::Filter>() != nullptr;
  return only_drops_rows && IsUniqueOn(*plan.inputs[0], columns);
}

int64_t SaturatedSum(int64_t a, int64_t b) {
  return a + std::min(b, std::numeric_limits<int64_t>::max() - a);
}

}  // namespace

std::optional<PlanPtr> MergeFilters(const Plan& plan) {
  const Plan* lower = InputOfKind<node::Filter, node::Filter>(plan);
  if (lower == nullptr || HasVolatile(plan) || HasVolatile(*lower)) return std::nullopt;
  return Filtered(lower->inputs[0], Concat(ExprsOf(*lower), ExprsOf(plan)));
}

std::optional<PlanPtr> MergeProjects(const Plan& plan) {
  const Plan* lower = InputOfKind<node::Project, node::Project>(plan);
  if (lower == nullptr) return std::nullopt;
  Exprs exprs = ExprsOf(plan);
  std::map<ColumnId, int> uses;
  for (const ExprPtr& expr : exprs) CountUses(*expr, 1, uses);
  const Substitution definitions = Defining(lower->output, ExprsOf(*lower));
  for (const auto& [id, count] : uses) {
    const ExprPtr& definition = definitions.at(id);
    if (IsColumn(definition) || IsLiteral(definition)) continue;
    if (count > 1 || IsVolatile(*definition)) return std::nullopt;
  }
  for (ExprPtr& expr : exprs) {
    const int depth = DepthOf(*expr);
    expr = Substitute(expr, definitions);
    if (DepthOf(*expr) > std::max(depth, kMaxMergedDepth)) return std::nullopt;
  }
  return MakePlan(node::Project{std::move(exprs)}, lower->inputs, plan.output);
}

std::optional<PlanPtr> MergeLimits(const Plan& plan) {
  const Plan* lower = InputOfKind<node::Limit, node::Limit>(plan);
  if (lower == nullptr) return std::nullopt;
  const node::Limit& first = *lower->As<node::Limit>();
  node::Limit merged = *plan.As<node::Limit>();
  if (first.rows) {
    const int64_t left = std::max<int64_t>(0, *first.rows - merged.offset);
    merged.rows = std::min(left, merged.rows.value_or(left));
  }
  merged.offset = SaturatedSum(merged.offset, first.offset);
  return MakePlan(merged, lower->inputs[0]);
}

std::optional<PlanPtr> MergeUnions(const Plan& plan) {
  if (!plan.As<node::Union>()) return std::nullopt;
  std::vector<PlanPtr> inputs;
  for (const PlanPtr& input : plan.inputs) {
    if (input->As<node::Union>()) {
      inputs = Concat(std::move(inputs), input->inputs);
    } else if (!IsEmpty(input)) {
      inputs.push_back(input);
    }
  }
  if (inputs == plan.inputs || inputs.empty()) return std::nullopt;
  if (inputs.size() > 1) return WithInputs(plan, std::move(inputs));
  return MakePlan(node::Project{ExprsOf(inputs[0]->output)}, inputs, plan.output);
}

std::optional<PlanPtr> PushLimitThroughProject(const Plan& plan) {
  const Plan* project = InputOfKind<node::Limit, node::Project>(plan);
  if (project == nullptr || HasVolatile(*project)) return std::nullopt;
  return WithInputs(*project, {WithInputs(plan, project->inputs)});
}

std::optional<PlanPtr> LimitRecursion(const Plan& plan) {
  const auto* limit = plan.As<node::Limit>();
  const Recursion* whole = limit != nullptr && limit->rows ? RecursionOf(*plan.inputs[0]) : nullptr;
  if (whole == nullptr || whole->wanted_rows) return std::nullopt;
  Recursion limited = *whole;
  limited.wanted_rows = SaturatedSum(*limit->rows, limit->offset);
  const Plan& scan = *plan.inputs[0];
  return MakePlan(*limit,
                  MakePlan(node::Scan{RecursiveTable(limited), scan.As<node::Scan>()->columns}, {},
                           scan.output));
}

std::optional<PlanPtr> RemoveIdleNode(const Plan& plan) {
  if (const auto* filter = plan.As<node::Filter>();
      filter && ConjunctsOf(filter->condition).empty())
    return plan.inputs[0];
  if (!IsPlainProject(plan) || IdsOf(plan.output) != IdsOf(plan.inputs[0]->output))
    return std::nullopt;
  return plan.inputs[0];
}

std::optional<PlanPtr> RemoveNeedlessSort(const Plan& plan) {
  const auto* sort = plan.As<node::Sort>();
  if (!plan.As<node::Join>() && (sort == nullptr || !sort->global)) return std::nullopt;
  std::vector<PlanPtr> inputs = plan.inputs;
  for (PlanPtr& input : inputs) input = WithoutSort(input);
  if (inputs == plan.inputs) return std::nullopt;
  return WithInputs(plan, std::move(inputs));
}

std::optional<PlanPtr> RemoveNeedlessDistinct(const Plan& plan) {
  const auto* aggregate = plan.As<node::Aggregate>();
  if (aggregate == nullptr || aggregate->keys.empty() || !aggregate->calls.empty())
    return std::nullopt;
  ColumnSet columns;
  for (const ExprPtr& key : aggregate->keys) {
    // Grouping also turns -0.0 into 0.0.
    if (!IsColumn(key) || key->type.is_floating()) return std::nullopt;
    columns.insert(key->id);
  }
  if (!IsUniqueOn(*plan.inputs[0], columns)) return std::nullopt;
  return MakePlan(node::Project{aggregate->keys}, plan.inputs, plan.output);
}

std::optional<PlanPtr> PropagateEmptiness(const Plan& plan) {
  if (!GivesNoRow(plan)) return std::nullopt;
  return MakePlan(node::Values{}, {}, plan.output);
}

bool HasOnePartnerAtMost(const Plan& join) {
  const ColumnSet left = SetOf(join.inputs[0]->output);
  const ColumnSet right = SetOf(join.inputs[1]->output);
  ColumnSet keys;
  for (const ExprPtr& conjunct : ConjunctsOf(join.As<node::Join>()->condition)) {
    const std::optional<JoinKey> key = AsJoinKey(conjunct, left, right);
    if (key && IsColumn(key->right)) keys.insert(key->right->id);
  }
  return IsUniqueOn(*join.inputs[1], keys);
}

std::optional<PlanPtr> RelaxSingleJoin(const Plan& plan) {
  const auto* join = plan.As<node::Join>();
  if (join == nullptr || join->type != kSingle || !HasOnePartnerAtMost(plan)) return std::nullopt;
  return MakeJoin({kLeft, join->condition, join->hint}, plan.inputs[0], plan.inputs[1]);
}

}  // namespace minispark::sql
