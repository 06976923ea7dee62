#include "executor/sql/program.h"

#include <algorithm>

#include "executor/sql/functions/nested.h"
#include "executor/sql/functions/python.h"
#include "executor/sql/functions/registry.h"
#include "executor/sql/partition_scope.h"

namespace minispark::sql {
namespace {

using Op = Node::Op;

// Results for more entries than this would take memory that no budget knows of.
constexpr int kMaxEvaluatedEntries = 1 << 18;

Op OpOf(const Expr& expr) {
  switch (expr.kind) {
    case Expr::Kind::kColumn:
      return Op::kColumn;
    case Expr::Kind::kVariable:
      return Op::kVariable;
    case Expr::Kind::kLiteral:
      return Op::kLiteral;
    case Expr::Kind::kLambda:
      return Op::kLambda;
    case Expr::Kind::kSubquery:
      throw Error("Internal error: a subquery has reached the evaluator.");
    case Expr::Kind::kCall:
      break;
  }
  if (expr.name == "and") return Op::kAnd;
  if (expr.name == "or") return Op::kOr;
  if (expr.name == "case") return Op::kCase;
  return expr.name == "coalesce" ? Op::kCoalesce : Op::kKernel;
}

bool IsLight(const Node& node) {
  if (node.op == Op::kColumn || node.op == Op::kLiteral) return true;
  constexpr std::string_view kLight[] = {
      "=", "<", "<=", ">", ">=", "and", "or", "not", "isnull", "isnotnull"};
  return node.expr->kind == Expr::Kind::kCall && std::ranges::count(kLight, node.expr->name) > 0 &&
         std::ranges::all_of(node.args, [](const Node* arg) {
           return arg->is_light && arg->expr->type.layout() < Layout::kText;
         });
}

ExprPtr AsEqualities(const Expr& in) {
  Exprs tests;
  for (const ExprPtr& item : std::span(in.args).subspan(1)) {
    tests.push_back(MakeCall("=", TypeId::kBoolean, {in.args[0], item}));
  }
  return MakeCall("or", TypeId::kBoolean, std::move(tests));
}

// The values of some rows of a CASE or a COALESCE.
struct Piece {
  std::vector<uint32_t> rows;
  // Flat or constant.
  Vector values;
};

template <class T>
void Scatter(const Piece& piece, const T* __restrict from, T* __restrict to) {
  const size_t mask = piece.values.is_constant() ? 0 : -1;
  const Indexes rows = piece.rows;
  for (size_t i = 0; i < rows.size(); ++i) to[rows[i]] = from[i & mask];
}

// Each row is in some piece, and a later piece overrides an earlier one.
Vector Assemble(const Type& type, int rows, const std::vector<Piece>& pieces) {
  if (type.is_nested()) {
    std::vector<uint32_t> places(rows);
    std::vector<Vector> parts;
    uint32_t next = 0;
    for (const Piece& piece : pieces) {
      for (const uint32_t row : piece.rows) places[row] = next++;
      parts.push_back(piece.values);
    }
    return Concatenate(parts).Take(places);
  }
  Vector result = Vector::Flat(type, rows);
  for (const Piece& piece : pieces) {
    VisitLayout(type.layout(), [&]<class T>(T) {
      Scatter(piece, piece.values.data<T>(), result.mutable_data<T>());
    });
    if (piece.values.nulls() != nullptr) {
      Scatter(piece, piece.values.nulls(), result.mutable_nulls());
    } else if (result.nulls() != nullptr) {
      uint8_t* nulls = result.mutable_nulls();
      for (const uint32_t row : piece.rows) nulls[row] = 0;
    }
    result.KeepTextOf(piece.values);
  }
  return result;
}

// Calls `visit(row, truth, is_null)` for each of `rows`, given what `EvaluateAtLeast` gave for
// them.
template <class Visit>
void ForEachTruth(const Vector& truths, Indexes rows, const Visit& visit) {
  const uint8_t* data = truths.data<uint8_t>();
  const uint8_t* nulls = truths.nulls();
  const bool has_all_rows = truths.size() != rows.size();
  const size_t mask = truths.is_constant() ? 0 : -1;
  for (size_t i = 0; i < rows.size(); ++i) {
    const uint32_t row = rows[i];
    const size_t at = (has_all_rows ? row : i) & mask;
    const uint8_t is_null = nulls == nullptr ? 0 : nulls[at];
    visit(row, data[at] & (is_null ^ 1), is_null);
  }
}

// Whether "in" has only literals after its first argument.
bool ComparesWithLiterals(const Expr& call) {
  return std::all_of(call.args.begin() + 1, call.args.end(),
                     [](const ExprPtr& arg) { return arg->kind == Expr::Kind::kLiteral; });
}

}  // namespace

Node* Program::Add(const ExprPtr& expr) {
  if (const auto known = by_address_.find(expr); known != by_address_.end())
    return Share(known->second);
  const bool is_in = expr->IsCall("in");
  if (is_in && !ComparesWithLiterals(*expr)) return Add(AsEqualities(*expr));
  std::vector<Node*> args;
  for (const ExprPtr& arg : std::span(expr->args).first(is_in ? 1 : expr->args.size())) {
    args.push_back(Add(arg));
  }
  return by_address_[expr] = Intern(expr, std::move(args));
}

Node* Program::Intern(const ExprPtr& expr, std::vector<Node*> args) {
  const Op op = OpOf(*expr);
  ByteWriter content;
  content.Put(op);
  content.Put(expr->id);
  if (op != Op::kColumn && op != Op::kVariable) {
    content.PutText(expr->name);
    WriteType(content, expr->type);
    WriteValue(content, expr->value);
    for (const Node* arg : args) content.Put(reinterpret_cast<uintptr_t>(arg));
    for (const ExprPtr& item : std::span(expr->args).subspan(args.size()))
      WriteValue(content, item->value);
  }
  Node*& known = by_content_[std::string(content.view())];
  if (known != nullptr) return Share(known);

  Node& node = *(known = &nodes_.emplace_back());
  node.op = op;
  node.expr = expr;
  node.args = std::move(args);
  node.is_light = IsLight(node);
  if (op == Op::kColumn) {
    node.input = expr->id;
    node.column = &node;
  }
  if (op == Op::kVariable || expr->is_volatile || IsPythonCall(*expr))
    node.input = Node::kManyInputs;
  for (const Node* arg : node.args) {
    if (arg->input == Node::kNoInput || arg->input == node.input) continue;
    node.input = node.input == Node::kNoInput ? arg->input : Node::kManyInputs;
    node.column = arg->column;
  }
  if (op == Op::kLiteral) node.constant = Vector::Constant(expr->type, expr->value, 1);
  if (op == Op::kKernel) {
    const CallSettings settings = CallSettings::Of(*expr);
    node.kernel = KernelOf(*expr);
    node.call = {expr->type, settings.on_error,
                 settings.zone.empty() ? TimeZone() : TimeZone::Named(settings.zone), expr};
    node.call.partition = PartitionScope::Current();
  }
  return op == Op::kColumn || op == Op::kVariable ? Share(&node) : &node;
}

Node* Program::Share(Node* node) {
  if (node->slot < 0 && node->input != Node::kNoInput) node->slot = slots_++;
  return node;
}

class Frame::Lambdas final : public LambdaRunner {
 public:
  Lambdas(Frame& frame, Node& call) : frame_(frame), call_(call) {}

  Vector Run(size_t place, std::span<const Vector> parameters, Indexes rows) override {
    const std::vector<Node*>& lambda = call_.args[place]->args;
    Frame inner(frame_, rows);
    for (size_t i = 1; i < lambda.size(); ++i) inner.SlotOf(*lambda[i]).value = parameters[i - 1];
    return inner.Evaluate(*lambda[0]);
  }

 private:
  Frame& frame_;
  Node& call_;
};

Frame::Slot& Frame::SlotOf(const Node& node) {
  if (node.slot >= slots_.size()) slots_.resize(node.slot + 8);
  return slots_[node.slot];
}

Vector Frame::Recall(const Node& node) {
  if (node.slot < slots_.size() && slots_[node.slot].value.size() > 0)
    return slots_[node.slot].value;
  if (outer_ == nullptr) return node.op == Op::kColumn ? batch_->columns[node.input] : Vector();
  const Vector outer = outer_->Recall(node);
  return outer.size() == 0 ? outer : SlotOf(node).value = outer.Take(outer_rows_);
}

Vector Frame::Evaluate(Node& node) {
  if (rows_ == 0) return Vector::Nulls(node.expr->type, 0).Flatten();
  if (node.input == Node::kNoInput) {
    if (node.constant.size() == 0) node.constant = Frame(1).Compute(node).Repeat(0, 1);
    return node.constant.Repeat(0, rows_);
  }
  Vector value = node.slot < 0 ? Vector() : Recall(node);
  if (value.size() > 0) return value;
  value = EvaluateOnEntries(node, rows_);
  if (value.size() == 0) value = Compute(node);
  if (node.slot >= 0) SlotOf(node).value = value;
  return value;
}

Vector Frame::EvaluatePlain(Node& node) {
  Vector value = Evaluate(node);
  if (!value.is_dictionary()) return value;
  if (node.slot < 0) return value.Flatten();
  Vector& flat = SlotOf(node).flat;
  if (flat.size() == 0) flat = value.Flatten();
  return flat;
}

Vector Frame::EvaluateOn(Node& node, Indexes rows) {
  return rows.size() == rows_ ? EvaluatePlain(node) : Frame(*this, rows).EvaluatePlain(node);
}

Vector Frame::EvaluateAtLeast(Node& node, Indexes rows) {
  return node.is_light && 2 * rows.size() > rows_ ? EvaluatePlain(node) : EvaluateOn(node, rows);
}

Vector Frame::EvaluateOnEntries(Node& node, size_t rows_needed) {
  if (node.input < 0) return {};
  // The outermost frame tells the encoding without gathering anything.
  Frame* outermost = this;
  while (outermost->outer_ != nullptr) outermost = outermost->outer_;
  const Vector source = outermost->Recall(*node.column);
  if (!source.is_dictionary() || source.entry_count() > kMaxEvaluatedEntries) return {};
  if (node.op == Op::kColumn) return Recall(node);

  Node::EntryResults& known = node.dictionary;
  if (!known.entries.SharesEntries(source)) known = {source.entries()};
  known.rows_seen += static_cast<int64_t>(rows_needed);
  if (known.failed || known.rows_seen < source.entry_count()) return {};
  if (known.results.size() == 0) {
    Frame entries(source.entry_count());
    entries.SlotOf(*node.column).value = known.entries;
    try {
      known.results = entries.Compute(node).Flatten();
    } catch (const SqlError&) {
      known.failed = true;
      return {};
    }
  }
  return Recall(*node.column).WithEntries(known.results);
}

Vector Frame::Compute(Node& node) {
  switch (node.op) {
    case Op::kKernel:
      return RunKernel(node);
    case Op::kAnd:
    case Op::kOr:
      return RunLogic(node);
    case Op::kCase:
      return RunCase(node);
    case Op::kCoalesce:
      return RunCoalesce(node);
    default:
      throw Error("Internal error: " + node.expr->name + " has no value here.");
  }
}

Vector Frame::RunKernel(Node& node) {
  Call& call = node.call;
  std::vector<Vector> args = std::move(call.args);
  args.clear();
  bool all_constant = !node.expr->is_volatile && !IsPythonCall(*node.expr);
  for (Node* arg : node.args) {
    args.push_back(arg->op == Op::kLambda ? Vector() : EvaluatePlain(*arg));
    all_constant &= args.back().is_constant();
  }
  if (all_constant) {
    for (Vector& arg : args) arg = arg.entries();
  }
  Lambdas lambdas(*this, node);
  call.args = std::move(args);
  call.rows = all_constant ? 1 : rows_;
  call.lambdas = &lambdas;
  const Vector result = node.kernel(call);
  call.lambdas = nullptr;
  call.args.clear();
  return all_constant ? result.Repeat(0, rows_) : result;
}

Vector Frame::RunLogic(Node& node) {
  // One TRUE decides an OR, and one FALSE an AND.
  const uint8_t decisive = node.op == Op::kOr;
  Vector result = Vector::Flat(TypeId::kBoolean, rows_);
  auto* out = result.mutable_data<uint8_t>();
  std::memset(out, decisive ^ 1, rows_);
  std::vector<uint32_t> open = Ascending(rows_);
  for (Node* arg : node.args) {
    if (open.empty()) break;
    const Vector truths = EvaluateAtLeast(*arg, open);
    uint8_t* nulls =
        truths.nulls() != nullptr || result.nulls() != nullptr ? result.mutable_nulls() : nullptr;
    uint32_t* next = open.data();
    ForEachTruth(truths, open, [&](uint32_t row, uint8_t truth, uint8_t is_null) {
      const uint8_t stays_open = (truth ^ decisive) | is_null;
      out[row] = decisive ^ stays_open;
      if (nulls != nullptr) nulls[row] = (nulls[row] | is_null) & stays_open;
      *next = row;
      next += stays_open;
    });
    open.resize(next - open.data());
  }
  return result;
}

Vector Frame::RunCase(Node& node) {
  std::vector<Piece> pieces;
  std::vector<uint32_t> open = Ascending(rows_);
  for (size_t i = 0; !open.empty(); i += 2) {
    const bool otherwise = i + 1 == node.args.size();
    std::vector<uint32_t> matched;
    if (otherwise) {
      matched.swap(open);
    } else {
      matched.resize(open.size());
      uint32_t* next_match = matched.data();
      uint32_t* next_open = open.data();
      ForEachTruth(EvaluateAtLeast(*node.args[i], open), open,
                   [&](uint32_t row, uint8_t truth, uint8_t) {
                     *next_match = *next_open = row;
                     next_match += truth;
                     next_open += truth ^ 1;
                   });
      matched.resize(next_match - matched.data());
      open.resize(next_open - open.data());
    }
    if (matched.empty()) continue;
    Vector values = EvaluateOn(*node.args[otherwise ? i : i + 1], matched);
    if (matched.size() == rows_) return values;
    pieces.push_back({std::move(matched), std::move(values)});
  }
  return Assemble(node.expr->type, rows_, pieces);
}

Vector Frame::RunCoalesce(Node& node) {
  Vector first = Evaluate(*node.args[0]);
  if (first.nulls() == nullptr) return first;
  std::vector<Piece> pieces = {{Ascending(rows_), first.Flatten()}};
  for (Node* arg : std::span(node.args).subspan(1)) {
    const Piece& last = pieces.back();
    std::vector<uint32_t> open(last.rows.size());
    size_t count = 0;
    for (int i = 0; i < last.values.size(); ++i) {
      open[count] = last.rows[i];
      count += last.values.IsNull(i);
    }
    open.resize(count);
    if (open.empty()) break;
    Vector values = EvaluateOn(*arg, open);
    pieces.push_back({std::move(open), std::move(values)});
  }
  return pieces.size() == 1 ? first : Assemble(node.expr->type, rows_, pieces);
}

}  // namespace minispark::sql
