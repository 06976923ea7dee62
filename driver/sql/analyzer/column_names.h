// The names that Spark gives to columns without an alias.
#pragma once

#include <map>

#include "driver/sql/parser/ast.h"

namespace minispark::sql {

// The text of nodes for which it depends on how they were resolved: a column loses its qualifier.
// It holds the nodes' addresses, so each must be resolved before it is named.
using Spellings = std::map<const ast::Expr*, std::string>;

// As part of a name: "(price * 2)".
std::string Spell(const ast::Expr& expr, const Spellings& spellings);
// For a call whose text depends on the types of `args`, its resolved arguments. Else nothing.
std::optional<std::string> SpellByTypes(const ast::Expr& call, const Exprs& args,
                                        const Spellings& spellings);
// As a whole name, in which a field or a cast of a column is just that field or column.
std::string ColumnName(const ast::Expr& expr, const Spellings& spellings);
// Nothing if Spark would have to make one up.
std::optional<std::string> OwnName(const ast::Expr& expr);
// The same as a field of a struct, where `a["b"]` is named b.
std::optional<std::string> FieldName(const ast::Expr& expr);

}  // namespace minispark::sql
