// Expressions as a graph in which equal parts are one node, and how a node is run on some rows.
#pragma once

#include <deque>
#include <unordered_map>

#include "executor/sql/functions/call.h"

namespace minispark::sql {

struct Node {
  enum class Op : uint8_t {
    kColumn,
    kVariable,
    kLiteral,
    kLambda,
    kKernel,
    kAnd,
    kOr,
    kCase,
    kCoalesce
  };
  // Besides a column's place, what `input` may be.
  static constexpr int kNoInput = -1;
  static constexpr int kManyInputs = -2;

  // What it gave for the entries of the last dictionary that it saw.
  struct EntryResults {
    Vector entries;
    int64_t rows_seen = 0;
    // Empty until the rows seen outnumber the entries.
    Vector results;
    // Some entry raises an error. No row may have it, so the rows are evaluated.
    bool failed = false;
  };

  Op op = Op::kKernel;
  ExprPtr expr;
  std::vector<Node*> args;
  // The one column that its value depends on.
  int input = kNoInput;
  Node* column = nullptr;
  // It raises no error and costs so little that it may run on rows that do not need it.
  bool is_light = false;
  // Where a frame keeps its value, if it may be asked for twice.
  int slot = -1;

  Kernel kernel = nullptr;
  Call call;
  // Of a node without input, once it has run.
  Vector constant;
  EntryResults dictionary;
};

// Some rows on which nodes run: a batch, or rows of another frame. What a frame has computed, the
// frames within it gather and do not compute again.
class Frame {
 public:
  explicit Frame(const Batch& batch) : batch_(&batch), rows_(batch.rows) {}
  // Both must outlive it.
  Frame(Frame& outer, Indexes rows)
      : outer_(&outer), outer_rows_(rows), rows_(static_cast<int>(rows.size())) {}

  int rows() const { return rows_; }

  // In any encoding.
  Vector Evaluate(Node& node);
  // Flat or constant.
  Vector EvaluatePlain(Node& node);
  // The same, for `rows`, which ascend. If that is cheaper, it gives the values of all rows.
  Vector EvaluateAtLeast(Node& node, Indexes rows);
  // A dictionary, if the node's only column is one and its entries are worth evaluating. Else
  // empty.
  Vector EvaluateOnEntries(Node& node, size_t rows_needed);

 private:
  class Lambdas;
  struct Slot {
    Vector value;
    Vector flat;
  };

  explicit Frame(int rows) : rows_(rows) {}

  Slot& SlotOf(const Node& node);
  // Empty if neither this frame nor one around it has the value.
  Vector Recall(const Node& node);
  Vector Compute(Node& node);
  Vector EvaluateOn(Node& node, Indexes rows);
  Vector RunKernel(Node& node);
  Vector RunLogic(Node& node);
  Vector RunCase(Node& node);
  Vector RunCoalesce(Node& node);

  const Batch* batch_ = nullptr;
  Frame* outer_ = nullptr;
  Indexes outer_rows_;
  int rows_;
  std::vector<Slot> slots_;
};

class Program {
 public:
  // The node lives as long as the program.
  Node* Add(const ExprPtr& expr);

 private:
  Node* Intern(const ExprPtr& expr, std::vector<Node*> args);
  Node* Share(Node* node);

  std::deque<Node> nodes_;
  std::unordered_map<ExprPtr, Node*> by_address_;
  std::unordered_map<std::string, Node*> by_content_;
  int slots_ = 0;
};

}  // namespace minispark::sql
