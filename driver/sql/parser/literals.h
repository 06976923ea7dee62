// The values of literals, and the names of types.
#pragma once

#include "driver/sql/parser/ast.h"
#include "driver/sql/parser/lexer.h"

namespace minispark::sql::parsing {

// Of a word, a quoted name or a string.
std::string Unquote(const Lexeme& lexeme);

// `text` is a number's lexeme, perhaps after a minus.
ast::ExprPtr NumberLiteral(std::string_view text, const ast::Position& at);
ast::ExprPtr StringLiteral(std::string text, const ast::Position& at);
// DATE '2020-01-31' or X'1F'.
ast::ExprPtr TypedLiteral(const std::string& type, const std::string& text,
                          const ast::Position& at);
// Reads what follows the word INTERVAL, and moves `offset` past it. Null if that is no interval.
ast::ExprPtr IntervalLiteral(std::string_view text, size_t& offset, const ast::Position& at);

// Such as INT or DECIMAL(10, 2).
Type NamedType(const std::string& name, const ast::Exprs& parameters, const ast::Position& at);
Type IntervalType(std::string_view first_unit, std::string_view last_unit, const ast::Position& at);

}  // namespace minispark::sql::parsing
