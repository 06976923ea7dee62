// Reads Spark's SQL. All `Parse` functions throw SqlError, with the place and what was expected.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "driver/sql/parser/ast.h"

namespace minispark::sql {

// What `:name` and `?` stand for.
struct Parameters {
  std::vector<std::pair<std::string, ast::ExprPtr>> named;
  ast::Exprs positional;
};

// One statement, which may end in semicolons.
ast::Statement ParseStatement(std::string_view text, const Parameters& parameters = {});
// One item of a SELECT: it may be a star or have an alias.
ast::ExprPtr ParseExpression(std::string_view text);
Type ParseType(std::string_view text);
// "a INT, b STRING NOT NULL", or "struct<a:int,b:string>".
Schema ParseSchema(std::string_view text);
// What `col("a.b")` takes: dots divide it, but for those in backticks. "*" and "t.*" are stars.
ast::ExprPtr ParseColumnName(std::string_view text);

struct Script {
  // Those that a semicolon ends, without it. None is only space and comments.
  std::vector<std::string> statements;
  // What follows the last of them, or empty if that is only space and closed comments.
  std::string rest;
};
// Never throws.
Script SplitScript(std::string_view text);

// In upper case, and sorted.
std::vector<std::string> Keywords();

}  // namespace minispark::sql
