#include <algorithm>
#include <functional>

#include "driver/connect/methods.h"

namespace minispark::connect {
namespace {

bool Suits(const Type& column, const Type& value) {
  return column.is_numeric() ? value.is_numeric() : column == value;
}

ast::ExprPtr WithoutNan(const FrameColumn& column) {
  if (!column.field.type.is_floating()) return column.expr;
  return ast::Call("nanvl", {column.expr, ast::Literal(column.field.type, {})});
}

// `change` gets each named column with the place of its name, and gives null to keep it.
ast::RelationPtr Changed(const sql::DataFrame& input, const ast::Names& names,
                         const std::function<ast::ExprPtr(const FrameColumn&, size_t)>& change) {
  const std::vector<FrameColumn> named = ColumnsOf(input, names);
  ast::Exprs items;
  for (const FrameColumn& column : ColumnsOf(input)) {
    const auto found = std::ranges::find_if(named, [&](const FrameColumn& each) {
      return SameName(input, each.field.name, column.field.name) &&
             each.field.type == column.field.type;
    });
    const ast::ExprPtr changed =
        found == named.end() ? nullptr : change(column, found - named.begin());
    items.push_back(changed == nullptr ? column.expr : ast::Alias(changed, column.field.name));
  }
  return Select(std::move(items), input.relation());
}

}  // namespace

ast::RelationPtr FillMissing(const sql::DataFrame& input, const ast::Names& names,
                             const ast::Exprs& values) {
  if (values.size() != 1 && (values.empty() || values.size() != names.size()))
    FailInvalid("fillna needs one value, or one for each column.");
  return Changed(input, names, [&](const FrameColumn& column, size_t place) -> ast::ExprPtr {
    const ast::ExprPtr& value = values[values.size() == 1 ? 0 : place];
    if (values.size() == 1 && !Suits(column.field.type, value->type)) return nullptr;
    return ast::Call("coalesce", {WithoutNan(column), Cast(value, column.field.type)});
  });
}

ast::RelationPtr DropMissing(const sql::DataFrame& input, const ast::Names& names,
                             std::optional<int> least) {
  ast::Exprs tests;
  for (const FrameColumn& column : ColumnsOf(input, names))
    tests.push_back(ast::Call("isnotnull", {WithoutNan(column)}));
  const int wanted = least.value_or(tests.size());
  if (wanted <= 0) return input.relation();
  const auto where = [&](const ast::ExprPtr& condition) {
    return ast::Make(ast::rel::Filter{condition}, {input.relation()});
  };
  if (wanted == tests.size() || (wanted == 1 && !tests.empty()))
    return where(tests.size() == 1 ? tests[0] : ast::Call(wanted == 1 ? "or" : "and", tests));
  return where(
      Formula("size(array_remove(:a, false)) >= :b", {ast::Call("array", tests), Whole(wanted)}));
}

ast::RelationPtr Replace(const sql::DataFrame& input, const ast::Names& names,
                         const ExprPairs& old_and_new) {
  return Changed(input, names, [&](const FrameColumn& column, size_t /*place*/) -> ast::ExprPtr {
    ast::Exprs args = {column.expr};
    for (const auto& [old_value, new_value] : old_and_new) {
      if (Suits(column.field.type, old_value->type))
        args.insert(args.end(), {old_value, Cast(new_value, column.field.type)});
    }
    if (args.size() == 1) return nullptr;
    args.push_back(column.expr);
    return ast::Call("case_of", std::move(args));
  });
}

}  // namespace minispark::connect
