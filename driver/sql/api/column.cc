#include "driver/sql/api/column.h"

#include "common/columnar/sql_error.h"
#include "driver/sql/catalog/relations.h"
#include "driver/sql/parser/parser.h"
#include "driver/sql/parser/spelling.h"

namespace minispark::sql {
inline namespace api {
namespace {

using Kind = ast::Expr::Kind;

Column Made(ast::Expr expr) { return Column(ast::Make(std::move(expr))); }

// A copy of the call, to be changed.
ast::Expr CallOf(const Column& column, const std::string& method) {
  if (column.expr()->kind == Kind::kCall) return *column.expr();
  throw SqlError("UNSUPPORTED_EXPR_FOR_OPERATOR",
                 method + " applies to the call of an aggregate or a window function.");
}

ast::Expr SortKeyOf(const Column& column) {
  if (column.expr()->kind == Kind::kSortKey) return *column.expr();
  return {.kind = Kind::kSortKey, .args = {column.expr()}};
}

Column Ordered(const Column& column, bool descending, bool nulls_first) {
  ast::Expr key = SortKeyOf(column);
  key.descending = descending;
  key.nulls_first = nulls_first;
  return Made(std::move(key));
}

Column Extended(const Column& choice, const char* method, const ast::Exprs& more) {
  ast::Expr call = *choice.expr();
  if (!call.IsCall("case") || call.args.size() % 2 != 0) {
    throw Error(std::string(method) + " must follow When, and nothing may follow Otherwise.");
  }
  call.args.insert(call.args.end(), more.begin(), more.end());
  return Made(std::move(call));
}

ast::Frame::Bound BoundAt(int64_t offset) {
  using enum ast::Frame::Bound::Kind;
  if (offset == Window::kUnboundedPreceding) return {kUnboundedPreceding};
  if (offset == Window::kUnboundedFollowing) return {kUnboundedFollowing};
  if (offset == Window::kCurrentRow) return {kCurrentRow};
  const int64_t distance = std::abs(offset);
  const TypeId type = distance > std::numeric_limits<int>::max() ? TypeId::kLong : TypeId::kInt;
  return {offset < 0 ? kPreceding : kFollowing, ast::Literal(type, Value::Integer(distance))};
}

}  // namespace

void Columns::Add(const Column& column) { exprs_.push_back(column.expr()); }
void Columns::Add(const std::string& name) { Add(Col(name)); }

Column::Column(double value) : expr_(ast::Literal(TypeId::kDouble, Value::Real(value))) {}
Column::Column(const std::string& text)
    : expr_(ast::Literal(TypeId::kString, Value::Bytes(text))) {}
Column::Column(std::nullopt_t /*null*/) : expr_(ast::Literal(TypeId::kNull, Value())) {}

Column Column::Boolean(bool value) {
  return Column(ast::Literal(TypeId::kBoolean, Value::Integer(value)));
}

Column Column::Whole(Int128 value, bool wide) {
  const Type type = value > std::numeric_limits<int64_t>::max() ? Type::Decimal(20, 0)
                    : wide                                      ? Type(TypeId::kLong)
                                                                : Type(TypeId::kInt);
  return Column(ast::Literal(type, Value::Integer(value)));
}

Column Column::Apply(const std::string& function, const Columns& args) {
  return Column(ast::Call(Lower(function), args.exprs()));
}

Column Column::Binary(const char* symbol, const Column& other) const {
  return Call(symbol, *this, other);
}

Column Column::operator-() const { return Call("negative", *this); }
Column Column::operator!() const { return Call("not", *this); }

Column Column::As(const std::string& name) const { return As({name}); }

Column Column::As(std::initializer_list<std::string> names) const {
  const ast::ExprPtr& value = expr_->kind == Kind::kAlias ? expr_->args[0] : expr_;
  return Made({.kind = Kind::kAlias, .parts = names, .args = {value}});
}

Column Column::Cast(const std::string& type) const {
  return Made({.kind = Kind::kCast, .name = "cast", .args = {expr_}, .type = ParseType(type)});
}

Column Column::TryCast(const std::string& type) const {
  ast::Expr cast = *Cast(type).expr_;
  cast.name = "try_cast";
  return Made(std::move(cast));
}

Column Column::IsNull() const { return Call("isnull", *this); }
Column Column::IsNotNull() const { return Call("isnotnull", *this); }
Column Column::EqNullSafe(const Column& other) const { return Call("<=>", *this, other); }
Column Column::Like(const Column& pattern) const { return Call("like", *this, pattern); }
Column Column::operator[](const Column& key) const { return Call("get_item", *this, key); }

Column Column::IsIn(const std::vector<Column>& values) const {
  return values.empty() ? Column(false) : Call("in", *this, values);
}

Column Column::Between(const Column& least, const Column& most) const {
  return *this >= least && *this <= most;
}

Column Column::When(const Column& condition, const Column& result) const {
  return Extended(*this, "When", {condition.expr_, result.expr_});
}

Column Column::Otherwise(const Column& result) const {
  return Extended(*this, "Otherwise", {result.expr_});
}

Column Column::Distinct() const {
  ast::Expr call = CallOf(*this, "Distinct");
  call.distinct = true;
  return Made(std::move(call));
}

Column Column::Filter(const Column& condition) const {
  ast::Expr call = CallOf(*this, "Filter");
  call.filter = condition.expr_;
  return Made(std::move(call));
}

Column Column::IgnoreNulls() const {
  ast::Expr call = CallOf(*this, "IgnoreNulls");
  call.ignore_nulls = true;
  return Made(std::move(call));
}

Column Column::Over(const Window& window) const {
  ast::Expr call = CallOf(*this, "Over");
  call.window = window.spec_;
  return Made(std::move(call));
}

Column Column::Asc() const { return Ordered(*this, false, true); }
Column Column::Desc() const { return Ordered(*this, true, false); }
Column Column::NullsFirst() const { return Ordered(*this, SortKeyOf(*this).descending, true); }
Column Column::NullsLast() const { return Ordered(*this, SortKeyOf(*this).descending, false); }

Window::Window() : Window(ast::Window()) {}
Window::Window(const ast::Window& spec) : spec_(std::make_shared<ast::Window>(spec)) {}

Window Window::With(const Columns& keys, bool orders) const {
  ast::Window spec = *spec_;
  (orders ? spec.order_by : spec.partition_by) = keys.exprs();
  return Window(spec);
}

Window Window::Between(int64_t start, int64_t end, bool is_range) const {
  ast::Window spec = *spec_;
  spec.frame = {is_range, BoundAt(start), BoundAt(end)};
  return Window(spec);
}

Column Col(const std::string& name) { return Column(ParseColumnName(name)); }
Column SqlExpr(const std::string& text) { return Column(ParseExpression(text)); }
Column When(const Column& condition, const Column& result) {
  return Call("case", condition, result);
}

}  // namespace api
}  // namespace minispark::sql
