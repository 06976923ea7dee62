// Chooses the order of a group of joins: inner ones, and those that only filter or extend their
// left side (left, semi, anti and mark). It is exact for small groups and greedy for large ones.
#include <algorithm>
#include <bit>

#include "driver/sql/optimizer/rules.h"

namespace minispark::sql {
namespace {

using enum node::JoinType;

// One bit for each relation.
using Relations = uint64_t;
constexpr int kMaxRelations = 64;
constexpr int kMaxExactRelations = 10;

// Costs are in probes of a hash table.
constexpr double kBuildCostPerRow = 2;
constexpr double kBuildCostPerByte = 1.0 / 8;
constexpr double kOutputCostPerByte = 1.0 / 32;
constexpr double kAggregateCostPerRow = 3;

bool IsWithin(Relations part, Relations whole) { return (part & ~whole) == 0; }

bool IsMovableJoin(const Plan& plan) {
  const auto* join = plan.As<node::Join>();
  return join != nullptr && join->hint == node::JoinHint::kNone && join->type != kRight &&
         join->type != kFull && join->type != kSingle && !HasVolatile(plan);
}

// How many relations the group of joins at that node has. 1 if there is none.
int CountRelations(const Plan& plan) {
  if (IsMovableJoin(plan)) {
    const bool is_inner = plan.As<node::Join>()->type == kInner;
    return CountRelations(*plan.inputs[0]) + (is_inner ? CountRelations(*plan.inputs[1]) : 1);
  }
  const bool is_transparent =
      IsPlainProject(plan) || (plan.As<node::Filter>() && !HasVolatile(plan));
  return is_transparent ? CountRelations(*plan.inputs[0]) : 1;
}

double BuildCost(const Estimate& side) {
  return kBuildCostPerRow * side.rows + kBuildCostPerByte * side.bytes();
}

class JoinOrderer {
 public:
  JoinOrderer(const PlanPtr& root, Estimator& estimator) : root_(root), estimator_(estimator) {
    Flatten(root);
    for (const Attribute& attribute : root->output) {
      results_.push_back(Substitute(attribute.AsExpr(), renamed_));
      wanted_.insert(results_.back()->id);
    }
    for (EqualColumns& equal : classes_) {
      // The largest table's column stands for the rest, as a runtime filter gains most on it.
      std::ranges::stable_sort(equal.columns, std::greater(), [&](const ExprPtr& column) {
        return estimator_.Of(relations_[owners_.at(column->id)].plan).rows;
      });
    }
  }

  PlanPtr Order() {
    std::vector<Tree> trees;
    trees.reserve(relations_.size());
    for (size_t i = 0; i < relations_.size(); ++i) trees.push_back(Leaf(i));
    if (trees.size() <= kMaxExactRelations) trees = JoinExactly(trees);
    return MakePlan(node::Project{results_}, {JoinGreedily(std::move(trees)).plan}, root_->output);
  }

 private:
  struct Relation {
    PlanPtr plan;
    // For the right side of any other join than an inner one: that join. It can go on top of any
    // tree that has the relations that it `needs`.
    PlanPtr join;
    Relations needs = 0;
  };

  struct Condition {
    ExprPtr expr;
    Relations uses = 0;
  };

  struct EqualColumns {
    Exprs columns;
    Relations uses = 0;
  };

  struct Tree {
    Relations relations = 0;
    // Null for a set of relations that cannot be joined without a cross product.
    PlanPtr plan;
    double cost = 0;
    // Of a single relation: the cost of its aggregates, which a runtime filter can cut.
    double avoidable = 0;
    const Estimate* estimate = nullptr;
  };

  Relations RelationsOf(const ExprPtr& expr) const {
    Relations relations = 0;
    for (const ColumnId id : ColumnsOf(*expr)) relations |= Relations{1} << owners_.at(id);
    return relations;
  }

  void AddRelation(const PlanPtr& plan, const PlanPtr& join) {
    for (const Attribute& attribute : plan->output) owners_[attribute.id] = relations_.size();
    Relation relation{OrderJoins(plan, estimator_)};
    if (join != nullptr) {
      const Relations self = Relations{1} << relations_.size();
      attached_ |= self;
      relation.join = Substituted(join, renamed_);
      relation.needs = RelationsOf(MakeAnd(ExprsOf(*relation.join))) & ~self;
      if (join->As<node::Join>()->type == kMark)
        owners_[join->output.back().id] = relations_.size();
    }
    relations_.push_back(std::move(relation));
  }

  void AddCondition(const ExprPtr& expr) {
    const Relations uses = RelationsOf(expr);
    if (!expr->IsCall("=") || !std::ranges::all_of(expr->args, IsColumn) ||
        std::popcount(uses) != 2 || (uses & attached_) != 0) {
      return conditions_.push_back({expr, uses == 0 ? 1 : uses});
    }
    EqualColumns merged{{}, uses};
    std::erase_if(classes_, [&](const EqualColumns& equal) {
      if (!Contains(equal.columns, expr->args[0]) && !Contains(equal.columns, expr->args[1]))
        return false;
      merged = {Concat(merged.columns, equal.columns), merged.uses | equal.uses};
      return true;
    });
    for (const ExprPtr& column : expr->args) {
      if (!Contains(merged.columns, column)) merged.columns.push_back(column);
    }
    classes_.push_back(std::move(merged));
  }

  void Flatten(const PlanPtr& plan) {
    if (CountRelations(*plan) == 1) return AddRelation(plan, nullptr);
    Flatten(plan->inputs[0]);
    if (const auto* project = plan->As<node::Project>()) {
      for (size_t i = 0; i < plan->output.size(); ++i) {
        if (plan->output[i].id != project->exprs[i]->id)
          renamed_[plan->output[i].id] = Substitute(project->exprs[i], renamed_);
      }
      return;
    }
    if (const auto* join = plan->As<node::Join>()) {
      if (join->type != kInner) return AddRelation(plan->inputs[1], plan);
      Flatten(plan->inputs[1]);
    }
    for (const ExprPtr& conjunct : ConjunctsOf(MakeAnd(ExprsOf(*plan))))
      AddCondition(Substitute(conjunct, renamed_));
  }

  // The relation, if the set is just one that is the right side of its own join.
  const Relation* AsAttached(Relations set) const {
    return std::has_single_bit(set) && (set & attached_) != 0 ? &relations_[std::countr_zero(set)]
                                                              : nullptr;
  }

  // Whether the condition is to be tested just when the two are joined.
  bool Meets(const Condition& condition, Relations left, Relations right) const {
    return IsWithin(condition.uses, left | right) && !IsWithin(condition.uses, left) &&
           (!IsWithin(condition.uses, right) || AsAttached(right) != nullptr);
  }

  // The column that stands for the class in a tree of those relations.
  ExprPtr Representative(const EqualColumns& equal, Relations set) const {
    return *std::ranges::find_if(
        equal.columns, [&](const ExprPtr& column) { return (set >> owners_.at(column->id)) & 1; });
  }

  // Drops the columns that nothing above needs, which makes the estimate of its bytes right.
  Tree Finish(Relations set, const PlanPtr& plan, double cost) const {
    ColumnSet needed = wanted_;
    for (const Condition& condition : conditions_) {
      if (!IsWithin(condition.uses, set)) AddColumns(condition.expr, needed);
    }
    for (const EqualColumns& equal : classes_) {
      if ((equal.uses & set) != 0 && !IsWithin(equal.uses, set))
        needed.insert(Representative(equal, set)->id);
    }
    for (size_t i = 0; i < relations_.size(); ++i) {
      if (((set >> i) & 1) == 0 && (relations_[i].needs & set) != 0)
        AddColumns(relations_[i].join->As<node::Join>()->condition, needed);
    }
    Attributes output = plan->output;
    std::erase_if(output, [&](const Attribute& column) { return !needed.contains(column.id); });
    const PlanPtr narrow = AsAttached(set) != nullptr ? plan : Selected(plan, output);
    const Estimate& estimate = estimator_.Of(narrow);
    return {set, narrow, cost + estimate.rows + kOutputCostPerByte * estimate.bytes(), 0,
            &estimate};
  }

  Tree Leaf(size_t index) const {
    const Relations set = Relations{1} << index;
    Exprs tests;
    for (const Condition& condition : conditions_) {
      if (condition.uses == set && AsAttached(set) == nullptr) tests.push_back(condition.expr);
    }
    for (const EqualColumns& equal : classes_) {
      for (const ExprPtr& column : equal.columns) {
        if (owners_.at(column->id) == index && column != Representative(equal, set))
          tests.push_back(MakeTest("=", {Representative(equal, set), column}));
      }
    }
    Tree leaf = Finish(set, Filtered(relations_[index].plan, std::move(tests)), 0);
    leaf.cost = 0;
    AnyNode(leaf.plan, [&](const Plan& plan) {
      if (plan.As<node::Aggregate>())
        leaf.avoidable += kAggregateCostPerRow * estimator_.Of(plan.inputs[0]).rows;
      return false;
    });
    return leaf;
  }

  // In the order of the query's text, unless one has to be on the right.
  std::pair<const Tree&, const Tree&> Sides(const Tree& a, const Tree& b) const {
    const bool swaps = AsAttached(b.relations) == nullptr &&
                       (AsAttached(a.relations) != nullptr ||
                        std::countr_zero(b.relations) < std::countr_zero(a.relations));
    return {swaps ? b : a, swaps ? a : b};
  }

  bool CanJoin(Relations left, Relations right, bool allow_cross) const {
    if (AsAttached(left) != nullptr) return false;
    if (const Relation* attached = AsAttached(right)) return IsWithin(attached->needs, left);
    return allow_cross ||
           std::ranges::any_of(classes_,
                               [&](const EqualColumns& equal) {
                                 return (equal.uses & left) != 0 && (equal.uses & right) != 0;
                               }) ||
           std::ranges::any_of(conditions_, [&](const auto& c) { return Meets(c, left, right); });
  }

  // The equalities by which the two are joined.
  std::vector<JoinKey> KeysOf(Relations left, Relations right) const {
    std::vector<JoinKey> keys;
    const auto add = [&](const ExprPtr& test) {
      if (!test->IsCall("=") && !test->IsCall("<=>")) return;
      for (const int first : {0, 1}) {
        const JoinKey key{test->args[first], test->args[1 - first]};
        if (IsWithin(RelationsOf(key.left), left) && IsWithin(RelationsOf(key.right), right))
          keys.push_back(key);
      }
    };
    if (const Relation* attached = AsAttached(right)) {
      for (const ExprPtr& conjunct : ConjunctsOf(attached->join->As<node::Join>()->condition))
        add(conjunct->IsCall("or") ? conjunct->args[0] : conjunct);
      return keys;
    }
    for (const EqualColumns& equal : classes_) {
      if ((equal.uses & left) != 0 && (equal.uses & right) != 0)
        keys.push_back({Representative(equal, left), Representative(equal, right)});
    }
    for (const Condition& condition : conditions_) {
      if (Meets(condition, left, right)) add(condition.expr);
    }
    return keys;
  }

  // Of both trees and of the join, without its output. The smaller side is computed first and
  // hashed, and its keys filter the larger one from its scans on.
  double Cost(const Tree& left, const Tree& right) const {
    const std::vector<JoinKey> keys = KeysOf(left.relations, right.relations);
    const bool left_first = left.estimate->bytes() < right.estimate->bytes();
    const Tree& small = left_first ? left : right;
    const Tree& large = left_first ? right : left;
    const double inputs = left.cost + right.cost + small.avoidable + BuildCost(*small.estimate);
    if (keys.empty()) return inputs + large.avoidable + small.estimate->rows * large.estimate->rows;
    double surviving = 1;
    for (const JoinKey& key : keys) {
      if (!IsColumn(key.left) || !IsColumn(key.right)) continue;
      const double present =
          small.estimate->columns.at((left_first ? key.left : key.right)->id).distinct;
      const double all =
          large.estimate->columns.at((left_first ? key.right : key.left)->id).possible;
      surviving = std::min(surviving, present / all);
    }
    const bool builds_large = left_first && AsAttached(right.relations) != nullptr;
    return inputs + large.estimate->rows +
           surviving * (large.avoidable + (builds_large ? BuildCost(*large.estimate) : 0));
  }

  Tree Join(const Tree& left, const Tree& right) const {
    const Relation* attached = AsAttached(right.relations);
    Exprs tests;
    for (const EqualColumns& equal : classes_) {
      if ((equal.uses & left.relations) == 0 || (equal.uses & right.relations) == 0) continue;
      tests.push_back(MakeTest(
          "=", {Representative(equal, left.relations), Representative(equal, right.relations)}));
    }
    for (const Condition& condition : conditions_) {
      if (Meets(condition, left.relations, right.relations)) tests.push_back(condition.expr);
    }
    const PlanPtr plan =
        attached != nullptr
            ? Filtered(WithInputs(*attached->join, {left.plan, right.plan}), std::move(tests))
            : MakeJoin({kInner, JoinCondition(std::move(tests))}, left.plan, right.plan);
    return Finish(left.relations | right.relations, plan, Cost(left, right));
  }

  // The best trees without a cross product, as few as cover all relations.
  std::vector<Tree> JoinExactly(const std::vector<Tree>& leaves) const {
    std::vector<Tree> best(size_t{1} << leaves.size());
    for (const Tree& leaf : leaves) best[leaf.relations] = leaf;
    for (Relations set = 1; set < best.size(); ++set) {
      std::optional<std::pair<double, Relations>> cheapest;
      for (Relations part = (set - 1) & set; part > (set ^ part); part = (part - 1) & set) {
        if (best[part].plan == nullptr || best[set ^ part].plan == nullptr) continue;
        const auto [left, right] = Sides(best[part], best[set ^ part]);
        if (!CanJoin(left.relations, right.relations, false)) continue;
        const double cost = Cost(left, right);
        if (!cheapest || cost < cheapest->first) cheapest = {cost, left.relations};
      }
      if (cheapest) best[set] = Join(best[cheapest->second], best[set ^ cheapest->second]);
    }
    std::vector<Tree> trees;
    // A set comes before its subsets.
    for (Relations rest = best.size() - 1, set = rest; set != 0; --set) {
      if (best[set].plan == nullptr || !IsWithin(set, rest)) continue;
      trees.push_back(best[set]);
      rest ^= set;
    }
    return trees;
  }

  // Again and again joins the two that give the least.
  Tree JoinGreedily(std::vector<Tree> trees) const {
    std::map<std::pair<Relations, Relations>, Tree> tried;
    for (bool allow_cross = false; trees.size() > 1;) {
      const Tree* best = nullptr;
      for (size_t i = 0; i < trees.size(); ++i) {
        for (size_t j = 0; j < i; ++j) {
          const auto [left, right] = Sides(trees[i], trees[j]);
          if (!CanJoin(left.relations, right.relations, allow_cross)) continue;
          Tree& joined = tried[{left.relations, right.relations}];
          if (joined.plan == nullptr) joined = Join(left, right);
          if (best == nullptr || joined.estimate->rows < best->estimate->rows) best = &joined;
        }
      }
      allow_cross = best == nullptr;
      if (best == nullptr) continue;
      std::erase_if(trees,
                    [&](const Tree& tree) { return (tree.relations & best->relations) != 0; });
      trees.push_back(*best);
    }
    return trees[0];
  }

  PlanPtr root_;
  Estimator& estimator_;
  std::vector<Relation> relations_;
  Relations attached_ = 0;
  // The relation that gives each column.
  std::map<ColumnId, size_t> owners_;
  // The columns of relations that projects within the group have given new ids.
  Substitution renamed_;
  std::vector<Condition> conditions_;
  std::vector<EqualColumns> classes_;
  // The root's output, and the ids of those columns.
  Exprs results_;
  ColumnSet wanted_;
};

}  // namespace

PlanPtr OrderJoins(const PlanPtr& tree, Estimator& estimator) {
  const int relations = CountRelations(*tree);
  if (relations > 2 && relations <= kMaxRelations) return JoinOrderer(tree, estimator).Order();
  return RewriteInputs(tree, [&](const PlanPtr& input) { return OrderJoins(input, estimator); });
}

}  // namespace minispark::sql
