#include "executor/sql/expr.h"

#include <algorithm>
#include <atomic>

#include "common/error.h"

namespace minispark::sql {

ColumnId NewColumnId() {
  static std::atomic<ColumnId> next = 0;
  return next++;
}

ExprPtr MakeColumn(ColumnId id, std::string name, Type type, bool nullable) {
  return std::make_shared<Expr>(Expr{.kind = Expr::Kind::kColumn,
                                     .type = std::move(type),
                                     .nullable = nullable,
                                     .id = id,
                                     .name = std::move(name)});
}

ExprPtr MakeLiteral(Type type, Value value) {
  const bool nullable = value.is_null();
  return std::make_shared<Expr>(
      Expr{.type = std::move(type), .nullable = nullable, .value = std::move(value)});
}

ExprPtr MakeBoolean(bool value) { return MakeLiteral(TypeId::kBoolean, Value::Integer(value)); }

ExprPtr MakeCall(std::string name, Type type, Exprs args) {
  const bool never_null = name == "isnull" || name == "isnotnull" || name == "<=>";
  const bool nullable = !never_null && std::ranges::any_of(args, &Expr::nullable);
  return std::make_shared<Expr>(Expr{.kind = Expr::Kind::kCall,
                                     .type = std::move(type),
                                     .nullable = nullable,
                                     .name = std::move(name),
                                     .args = std::move(args)});
}

ExprPtr MakeAnd(Exprs conditions) {
  if (conditions.empty()) return MakeBoolean(true);
  return conditions.size() == 1 ? conditions[0]
                                : MakeCall("and", TypeId::kBoolean, std::move(conditions));
}

Exprs ConjunctsOf(const ExprPtr& condition) {
  if (condition == nullptr || IsSame(*condition, *MakeBoolean(true))) return {};
  if (!condition->IsCall("and")) return {condition};
  Exprs all;
  for (const ExprPtr& arg : condition->args)
    std::ranges::copy(ConjunctsOf(arg), std::back_inserter(all));
  return all;
}

std::vector<Type> TypesOf(const Exprs& exprs) {
  std::vector<Type> types;
  types.reserve(exprs.size());
  for (const ExprPtr& expr : exprs) types.push_back(expr->type);
  return types;
}

bool IsSame(const Expr& a, const Expr& b) {
  if (&a == &b) return true;
  if (a.kind != b.kind) return false;
  if (a.kind == Expr::Kind::kColumn || a.kind == Expr::Kind::kVariable) return a.id == b.id;
  return a.name == b.name && a.type == b.type && a.value == b.value && a.plan == b.plan &&
         !a.is_volatile &&
         std::ranges::equal(a.args, b.args,
                            [](const ExprPtr& x, const ExprPtr& y) { return IsSame(*x, *y); });
}

bool AnyOf(const Expr& expr, const std::function<bool(const Expr&)>& test) {
  return test(expr) ||
         std::ranges::any_of(expr.args, [&](const ExprPtr& arg) { return AnyOf(*arg, test); });
}

ExprPtr Rewrite(const ExprPtr& expr, const std::function<ExprPtr(const ExprPtr&)>& rewrite) {
  Exprs args;
  for (const ExprPtr& arg : expr->args) args.push_back(Rewrite(arg, rewrite));
  if (args == expr->args) return rewrite(expr);
  const auto copy = std::make_shared<Expr>(*expr);
  copy->args = std::move(args);
  return rewrite(copy);
}

std::vector<ColumnId> ColumnsOf(const Expr& expr) {
  std::vector<ColumnId> ids;
  AnyOf(expr, [&](const Expr& part) {
    if (part.kind == Expr::Kind::kColumn) ids.push_back(part.id);
    return false;
  });
  std::ranges::sort(ids);
  ids.erase(std::ranges::unique(ids).begin(), ids.end());
  return ids;
}

bool IsVolatile(const Expr& expr) { return AnyOf(expr, &Expr::is_volatile); }

ExprPtr BindToPlaces(const ExprPtr& expr, const std::vector<ColumnId>& columns) {
  if (expr == nullptr) return nullptr;
  return Rewrite(expr, [&](const ExprPtr& part) {
    if (part->kind != Expr::Kind::kColumn) return part;
    const auto place = std::ranges::find(columns, part->id);
    if (place == columns.end())
      throw Error("Internal error: an operator's input lacks the column " + part->name + ".");
    return MakeColumn(static_cast<int>(place - columns.begin()), part->name, part->type,
                      part->nullable);
  });
}

void WriteExpr(ByteWriter& out, const ExprPtr& expr) {
  out.Put(expr != nullptr);
  if (expr == nullptr) return;
  if (expr->plan != nullptr) throw Error("Internal error: a subquery has reached an operator.");
  out.Put(expr->kind);
  WriteType(out, expr->type);
  out.Put(expr->nullable);
  out.Put(expr->is_volatile);
  out.Put(expr->id);
  out.PutText(expr->name);
  WriteValue(out, expr->value);
  out.PutVarint(expr->args.size());
  for (const ExprPtr& arg : expr->args) WriteExpr(out, arg);
}

void Read(ByteReader& in, ExprPtr& expr) {
  expr = nullptr;
  if (!in.Get<bool>()) return;
  const auto read = std::make_shared<Expr>();
  read->kind = in.Get<Expr::Kind>();
  Read(in, read->type);
  read->nullable = in.Get<bool>();
  read->is_volatile = in.Get<bool>();
  read->id = in.Get<ColumnId>();
  read->name = in.GetText();
  Read(in, read->value);
  read->args.resize(in.GetVarint());
  for (ExprPtr& arg : read->args) Read(in, arg);
  expr = read;
}

}  // namespace minispark::sql
