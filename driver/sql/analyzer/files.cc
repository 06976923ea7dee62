// What the analyzer must know of files and their formats.
#include <algorithm>

#include "driver/sql/analyzer/resolver.h"
#include "driver/sql/files/metadata_columns.h"
#include "driver/sql/optimizer/file_columns.h"
#include "driver/sql/parser/schema_text.h"
#include "executor/sql/evaluator.h"
#include "executor/sql/functions/registry.h"

namespace minispark::sql {

std::optional<Item> Resolver::FindMetadata(const ast::Expr& name, const Scope& scope,
                                           size_t& length) const {
  const auto is_metadata = [&](const std::string& part) { return SameName(part, "_metadata"); };
  length = std::ranges::find_if(name.parts, is_metadata) - name.parts.begin() + 1;
  if (length > name.parts.size()) return std::nullopt;
  std::set<const Plan*> scans;
  ExprPtr anchor;
  for (const ScopeColumn& column : (name.source ? *name.source->scope : scope).columns) {
    const ScopeColumn* here = name.source ? Trace(scope, name, column.identity) : &column;
    if (here == nullptr ||
        !IsQualifiedBy(column.qualifier, std::span(name.parts).first(length - 1)))
      continue;
    AddFileScans(*scope.plan, here->attribute.id, scans);
    if (anchor == nullptr && !scans.empty()) anchor = here->attribute.AsExpr();
  }
  if (scans.empty()) return std::nullopt;
  if (scans.size() > 1) {
    name.position.Fail(
        "AMBIGUOUS_REFERENCE",
        "More than one table has `_metadata`. Put a table's name or alias before it.");
  }
  const Type type = Type::Struct(MetadataFieldsOf(*(*scans.begin())->As<node::Scan>()->table));
  return Item{MakeCall(kMetadataCall, type, {anchor})};
}

ExprPtr Resolver::SchemaArgument(const ExprPtr& schema, const ast::Position& at) {
  const bool is_text = schema->type.is(TypeId::kString) && IsConstant(*schema);
  const Value text = is_text ? EvaluateConstant(schema) : Value();
  if (text.is_null())
    at.Fail("INVALID_SCHEMA.NON_STRING_LITERAL", "A schema must be a constant string.");
  Type type;
  At(at, [&] { type = ParseSchemaText(text.bytes()); });
  return MakeLiteral(type, {});
}

}  // namespace minispark::sql
