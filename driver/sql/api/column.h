// Expressions for DataFrames. They are checked when a DataFrame takes them.
#pragma once

#include <concepts>
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace minispark::sql {

namespace ast {
struct Expr;
struct Window;
}  // namespace ast

inline namespace api {

class Column;
class Window;

// What a method takes where a text is a column's name: any mix of names, Columns and vectors of
// them.
class Columns {
 public:
  Columns() = default;
  template <class... Items>
  static Columns Of(const Items&... items) {
    Columns columns;
    (columns.Add(items), ...);
    return columns;
  }

  const std::vector<std::shared_ptr<const ast::Expr>>& exprs() const { return exprs_; }

 private:
  void Add(const Column& column);
  void Add(const std::string& name);
  void Add(const char* name) { Add(std::string(name)); }
  template <class Item>
  void Add(const std::vector<Item>& items) {
    for (const Item& item : items) Add(item);
  }

  std::vector<std::shared_ptr<const ast::Expr>> exprs_;
};

// A cheap handle. Where a Column is expected, a number, a text or std::nullopt is a literal.
class Column {
 public:
  // NOLINTBEGIN(google-explicit-constructor)
  template <std::same_as<bool> Bool>
  Column(Bool value) : Column(Boolean(value)) {}
  // An INT if every value of its type is one, else a BIGINT.
  template <std::integral Integer>
    requires(!std::same_as<Integer, bool> && !std::same_as<Integer, char>)
  Column(Integer value) : Column(Whole(value, std::numeric_limits<Integer>::digits > 31)) {}
  Column(double value);
  Column(const char* text) : Column(std::string(text)) {}
  Column(const std::string& text);
  Column(std::nullopt_t null);
  // NOLINTEND(google-explicit-constructor)

  Column As(const std::string& name) const;
  // For a generator that gives several columns.
  Column As(std::initializer_list<std::string> names) const;
  // To a type as SQL writes it: "decimal(10,2)".
  Column Cast(const std::string& type) const;
  Column TryCast(const std::string& type) const;

  Column IsNull() const;
  Column IsNotNull() const;
  // SQL's <=>, for which NULL equals NULL.
  Column EqNullSafe(const Column& other) const;
  Column IsIn(std::initializer_list<Column> values) const { return IsIn(std::vector(values)); }
  Column IsIn(const std::vector<Column>& values) const;
  Column Between(const Column& least, const Column& most) const;
  Column Like(const Column& pattern) const;

  // An array's element from 0, a map's value, or a struct's field.
  Column operator[](const Column& key) const;

  // After `When`.
  Column When(const Column& condition, const Column& result) const;
  Column Otherwise(const Column& result) const;

  // Of an aggregate or a window function.
  Column Distinct() const;
  Column Filter(const Column& condition) const;
  Column IgnoreNulls() const;
  Column Over(const Window& window) const;

  // Sort keys. NULLs come first when ascending, and last when descending.
  Column Asc() const;
  Column Desc() const;
  Column NullsFirst() const;
  Column NullsLast() const;

  friend Column operator+(const Column& a, const Column& b) { return a.Binary("+", b); }
  friend Column operator-(const Column& a, const Column& b) { return a.Binary("-", b); }
  friend Column operator*(const Column& a, const Column& b) { return a.Binary("*", b); }
  friend Column operator/(const Column& a, const Column& b) { return a.Binary("/", b); }
  friend Column operator%(const Column& a, const Column& b) { return a.Binary("%", b); }
  friend Column operator==(const Column& a, const Column& b) { return a.Binary("=", b); }
  friend Column operator!=(const Column& a, const Column& b) { return !(a == b); }
  friend Column operator<(const Column& a, const Column& b) { return a.Binary("<", b); }
  friend Column operator<=(const Column& a, const Column& b) { return a.Binary("<=", b); }
  friend Column operator>(const Column& a, const Column& b) { return a.Binary(">", b); }
  friend Column operator>=(const Column& a, const Column& b) { return a.Binary(">=", b); }
  friend Column operator&&(const Column& a, const Column& b) { return a.Binary("and", b); }
  friend Column operator||(const Column& a, const Column& b) { return a.Binary("or", b); }
  Column operator-() const;
  Column operator!() const;

  // For the engine.
  explicit Column(std::shared_ptr<const ast::Expr> expr) : expr_(std::move(expr)) {}
  static Column Apply(const std::string& function, const Columns& args);
  const std::shared_ptr<const ast::Expr>& expr() const { return expr_; }

 private:
  Column Binary(const char* symbol, const Column& other) const;
  static Column Boolean(bool value);
  static Column Whole(__int128 value, bool wide);

  std::shared_ptr<const ast::Expr> expr_;
};

// Which rows a window function sees. Each method gives a changed copy.
class Window {
 public:
  // For the bounds of a frame. Others count from the current row, and are negative before it.
  static constexpr int64_t kUnboundedPreceding = std::numeric_limits<int64_t>::min();
  static constexpr int64_t kCurrentRow = 0;
  static constexpr int64_t kUnboundedFollowing = std::numeric_limits<int64_t>::max();

  Window();

  template <class... Keys>
  Window PartitionBy(const Keys&... keys) const {
    return With(Columns::Of(keys...), /*orders=*/false);
  }
  template <class... Keys>
  Window OrderBy(const Keys&... keys) const {
    return With(Columns::Of(keys...), /*orders=*/true);
  }
  Window RowsBetween(int64_t start, int64_t end) const { return Between(start, end, false); }
  Window RangeBetween(int64_t start, int64_t end) const { return Between(start, end, true); }

 private:
  friend class Column;

  explicit Window(const ast::Window& spec);
  Window With(const Columns& keys, bool orders) const;
  Window Between(int64_t start, int64_t end, bool is_range) const;

  std::shared_ptr<const ast::Window> spec_;
};

// "price", "orders.price", "address.city" or "*". Backticks keep a dot within a name.
Column Col(const std::string& name);
inline Column Lit(const Column& value) { return value; }
// Any expression as SQL text: SqlExpr("transform(prices, p -> p * 2) AS doubled").
Column SqlExpr(const std::string& text);
Column When(const Column& condition, const Column& result);

// Any of SQL's functions. Here and below a text is a column's name, so write Lit("text") for a
// literal.
template <class... Args>
Column Call(const std::string& function, const Args&... args) {
  return Column::Apply(function, Columns::Of(args...));
}

// clang-format off
template <class A> Column Count(const A& value) { return Call("count", value); }
template <class A> Column Sum(const A& value) { return Call("sum", value); }
template <class A> Column Avg(const A& value) { return Call("avg", value); }
template <class A> Column Min(const A& value) { return Call("min", value); }
template <class A> Column Max(const A& value) { return Call("max", value); }
template <class A> Column Explode(const A& collection) { return Call("explode", collection); }
template <class... A> Column Coalesce(const A&... values) { return Call("coalesce", values...); }
template <class A> Column Lag(const A& value, int rows = 1) { return Call("lag", value, rows); }
template <class A> Column Lead(const A& value, int rows = 1) { return Call("lead", value, rows); }
// clang-format on
inline Column RowNumber() { return Call("row_number"); }
inline Column Rank() { return Call("rank"); }
template <class... Texts>
Column ConcatWs(const std::string& separator, const Texts&... texts) {
  return Call("concat_ws", Lit(separator), texts...);
}

}  // namespace api
}  // namespace minispark::sql
