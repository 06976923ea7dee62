#include "driver/sql/parser/ast.h"

#include <algorithm>

#include "common/columnar/sql_error.h"

namespace minispark::sql::ast {
namespace {

bool StartsCharacter(char byte) { return (byte & 0xC0) != 0x80; }

size_t Characters(std::string_view text) { return std::ranges::count_if(text, StartsCharacter); }

// Finds the depth of the deepest part of a node.
struct Deepest {
  void operator()(const ExprPtr& expr) { depth = std::max(depth, expr ? expr->depth : 0); }
  void operator()(const RelationPtr& input) { depth = std::max(depth, input ? input->depth : 0); }
  template <class T>
  void operator()(const std::vector<T>& items) {
    for (const T& item : items) (*this)(item);
  }
  template <class T>
  void operator()(const std::optional<T>& item) {
    if (item) (*this)(*item);
  }
  template <class... Parts>
  void All(const Parts&... parts) {
    ((*this)(parts), ...);
  }

  void operator()(const Window& window) { All(window.partition_by, window.order_by, window.frame); }
  void operator()(const Frame& frame) { All(frame.start.distance, frame.end.distance); }
  void operator()(const std::pair<std::string, Window>& named) { All(named.second); }
  void operator()(const rel::Grouping& grouping) { All(grouping.keys, grouping.sets); }
  void operator()(const rel::Unpivot::Group& group) { All(group.columns); }

  void operator()(const rel::Function& node) { All(node.args); }
  void operator()(const rel::Values& node) { All(node.rows); }
  void operator()(const rel::Select& node) {
    All(node.items, node.where, node.group_by, node.having, node.windows);
  }
  void operator()(const rel::Filter& node) { All(node.condition); }
  void operator()(const rel::Sort& node) { All(node.keys); }
  void operator()(const rel::Limit& node) { All(node.rows, node.offset); }
  void operator()(const rel::Join& node) { All(node.condition); }
  void operator()(const rel::LateralView& node) { All(node.generator); }
  void operator()(const rel::Pivot& node) {
    All(node.group_by, node.column, node.values, node.aggregates);
  }
  void operator()(const rel::Unpivot& node) { All(node.ids, node.groups); }
  void operator()(const rel::Hint& node) { All(node.args); }
  void operator()(const rel::Repartition& node) { All(node.keys); }
  void operator()(const rel::WithColumns& node) { All(node.columns); }
  void operator()(const rel::Drop& node) { All(node.columns); }
  template <class WithoutExpressions>
  void operator()(const WithoutExpressions& /*node*/) {}

  int depth = 0;
};

}  // namespace

std::string Position::ToString() const {
  if (text == nullptr) return "";
  constexpr size_t kContext = 70;
  const std::string_view all = *text;
  const size_t at = std::min(offset, all.size());
  const size_t line_start = all.substr(0, at).rfind('\n') + 1;
  const size_t line_end = std::min(all.find_first_of("\r\n", at), all.size());
  size_t from = at - std::min(at - line_start, kContext);
  while (from < at && !StartsCharacter(all[from])) ++from;
  size_t to = std::min(line_end, at + kContext);
  while (to < line_end && !StartsCharacter(all[to])) ++to;
  std::string line(all.substr(from, to - from));
  std::ranges::replace(line, '\t', ' ');
  return "(line " + std::to_string(std::ranges::count(all.substr(0, at), '\n') + 1) + ", pos " +
         std::to_string(Characters(all.substr(line_start, at - line_start))) + ")\n" + line + "\n" +
         std::string(Characters(all.substr(from, at - from)), ' ') + "^";
}

void Position::Fail(const std::string& condition, const std::string& message) const {
  throw SqlError(condition, text == nullptr ? message : message + " " + ToString());
}

int CheckDepth(int depth, const Position& position) {
  if (depth > kMaxDepth) {
    position.Fail("FAILED_TO_PARSE_TOO_COMPLEX",
                  "The query nests more than " + std::to_string(kMaxDepth) +
                      " levels deep. Divide it, and store the results of its parts.");
  }
  return depth;
}

ExprPtr Make(Expr expr) {
  if (expr.IsCall("and") || expr.IsCall("or")) {
    Exprs flat;
    for (const ExprPtr& arg : expr.args) {
      if (arg->IsCall(expr.name)) {
        flat.insert(flat.end(), arg->args.begin(), arg->args.end());
      } else {
        flat.push_back(arg);
      }
    }
    expr.args = std::move(flat);
  }
  Deepest deepest;
  deepest.All(expr.args, expr.query, expr.filter);
  if (expr.window != nullptr) deepest(*expr.window);
  expr.depth = CheckDepth(deepest.depth + 1, expr.position);
  return std::make_shared<const Expr>(std::move(expr));
}

ExprPtr Literal(Type type, Value value, Position position) {
  return Make(
      Expr{.type = std::move(type), .value = std::move(value), .position = std::move(position)});
}

ExprPtr Column(Name parts, Position position) {
  return Make(Expr{
      .kind = Expr::Kind::kColumn, .parts = std::move(parts), .position = std::move(position)});
}

ExprPtr Call(std::string name, Exprs args, Position position) {
  return Make(Expr{.kind = Expr::Kind::kCall,
                   .name = std::move(name),
                   .args = std::move(args),
                   .position = std::move(position)});
}

ExprPtr Alias(ExprPtr expr, std::string name) {
  Position position = expr->position;
  return Make(Expr{.kind = Expr::Kind::kAlias,
                   .parts = {std::move(name)},
                   .args = {std::move(expr)},
                   .position = std::move(position)});
}

RelationPtr Make(Relation::Node node, std::vector<RelationPtr> inputs, Position position) {
  Deepest deepest;
  deepest(inputs);
  std::visit(deepest, node);
  const int depth = CheckDepth(deepest.depth + 1, position);
  return std::make_shared<const Relation>(
      Relation{std::move(node), std::move(inputs), std::move(position), depth});
}

}  // namespace minispark::sql::ast
