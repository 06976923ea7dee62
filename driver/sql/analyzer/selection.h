#pragma once

#include "driver/sql/analyzer/resolver.h"

namespace minispark::sql {

// Gathers the parts of one SELECT as they are resolved, and then stacks the nodes that compute
// them. An aggregate, window function or generator stands in expressions as a column.
class Selection {
 public:
  explicit Selection(Scope input) : input_(std::move(input)) {}

  Scope& input() { return input_; }
  const Items& items() const { return items_; }
  void AddItem(Item item) { items_.push_back(std::move(item)); }
  // An expression for the item, by which others can use it without computing it again.
  ExprPtr Refer(size_t item);

  const std::vector<AggregateCall>& aggregates() const { return aggregates_; }
  ExprPtr AddAggregate(AggregateCall call, const std::string& name);
  // For grouping(key), or for grouping_id(keys) if `is_id`.
  ExprPtr AddGrouping(Exprs keys, bool is_id, const ast::Position& at);
  // `window` has one call.
  ExprPtr AddWindow(node::Window window, const std::string& name);
  void AddGenerator(const Generator& generator);

  // Gives the key's place. One that is there already is not added again.
  size_t AddKey(const ExprPtr& key);
  bool IsKey(const Expr& expr) const;
  const Exprs& keys() const { return keys_; }
  bool has_sets() const { return !sets_.empty(); }
  // Each set lists places of keys. With none, it groups by all keys.
  void Group(std::vector<std::vector<size_t>> sets);
  bool is_grouped() const { return is_grouped_; }
  bool UsesAggregate(const Expr& expr) const;
  // Whether it uses a window function, a generator or what `Refer` gave.
  bool UsesStage(const Expr& expr) const;
  // Whether it has a window function or a generator.
  bool has_row_stages() const;
  // With the items' expressions in place of what `Refer` gave.
  ExprPtr Definition(const ExprPtr& expr) const;

  // For the error if the column turns out not to be grouped.
  void NotePosition(const ExprPtr& column, const ast::Position& at) {
    uses_[column.get()] = {column, at};
  }

  // Only once.
  Scope Build();

  // The WINDOW clause.
  const std::vector<std::pair<std::string, ast::Window>>* windows = nullptr;
  // A call of `window` or `session_window`, which stands as a column that the input does not yet
  // have.
  struct TimeWindow {
    Attribute column;
    // The time; and the length, the slide and the offset in microseconds, or else the gap.
    Exprs args;
    // Its name then stands for it.
    bool is_key = false;
  };
  std::optional<TimeWindow> time_window;
  ExprPtr having;
  bool distinct = false;
  // Without keys it does not sort.
  node::Sort sort;

 private:
  // A node::Window, a node::Generate, or a node::Project with the one expression that it adds.
  struct Stage {
    Plan::Node node;
    Attributes added;
  };

  struct GroupingCall {
    ExprPtr column;
    Exprs keys;
    ast::Position position;
  };

  PlanPtr ExpandSets(node::Aggregate& aggregate);
  PlanPtr BuildAggregate();
  // The expression in terms of the aggregate's output.
  ExprPtr Grouped(const ExprPtr& expr, bool is_whole) const;
  PlanPtr BuildGroups();
  // Whether it needs a stage that is not yet built.
  bool Waits(Plan::Node node) const;
  PlanPtr BuildStages(PlanPtr plan);
  // The sort key in terms of the projection, to which it adds what is missing.
  ExprPtr Projected(const ExprPtr& key, const PlanPtr& input, Exprs& exprs,
                    Attributes& output) const;

  Scope input_;
  Items items_;
  // Each may use those before it.
  std::vector<Stage> stages_;
  std::map<const Expr*, std::pair<ExprPtr, ast::Position>> uses_;

  bool is_grouped_ = false;
  Exprs keys_;
  std::vector<std::vector<size_t>> sets_;
  std::vector<AggregateCall> aggregates_;
  Attributes aggregate_columns_;
  std::vector<GroupingCall> grouping_calls_;
  // Pairs of what is replaced after grouping, and by what.
  std::vector<std::pair<ExprPtr, ExprPtr>> grouped_;
};

}  // namespace minispark::sql
