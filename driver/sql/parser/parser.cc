#include "driver/sql/parser/parser.h"

#include "common/columnar/sql_error.h"
#include "driver/sql/parser/literals.h"
#include "driver/sql/parser/reader.h"
#include "executor/sql/functions/text_conversion.h"

namespace minispark::sql {
namespace {

using parsing::Lexeme;
using parsing::Scan;
using enum parsing::Grammar::token::token_kind_type;

parsing::Parsed Parse(std::string_view text, int start, const Parameters& parameters = {}) {
  return parsing::Reader(std::make_shared<const std::string>(text), {0, text.size()}, start,
                         parameters)
      .Read();
}

std::string WithoutBackticks(std::string_view text) {
  text = TrimBlanks(text);
  const Lexeme first = Scan(text, 0);
  const bool is_quoted = first.kind == Lexeme::Kind::kQuotedName && first.text == text;
  return is_quoted ? parsing::Unquote(first) : std::string(text);
}

// What follows SET or RESET is plain text.
ast::Statement ParseSetting(const Lexeme& verb, std::string_view text) {
  text = text.substr(0, text.find_last_not_of("; \t\r\n") + 1);
  ast::Statement statement;
  statement.kind = verb.Is("set") ? ast::Statement::Kind::kSet : ast::Statement::Kind::kReset;
  const Lexeme first = Scan(text, verb.span.end);
  if (const Lexeme second = Scan(text, first.span.end); first.Is("time") && second.Is("zone")) {
    const Lexeme zone = Scan(text, second.span.end);
    if (zone.kind != Lexeme::Kind::kString && !zone.Is("local"))
      throw SqlError("PARSE_SYNTAX_ERROR", "Expected a string or LOCAL after SET TIME ZONE.");
    statement.key = "spark.sql.session.timeZone";
    statement.value = zone.Is("local") ? "" : parsing::Unquote(zone);
    return statement;
  }
  const std::string_view rest = text.substr(first.span.begin);
  const size_t equals = rest.find('=');
  statement.key = rest == "-v" ? "" : WithoutBackticks(rest.substr(0, equals));
  if (statement.key.starts_with("hivevar:")) statement.key.erase(0, statement.key.find(':') + 1);
  if (equals != std::string_view::npos) statement.value = WithoutBackticks(rest.substr(equals + 1));
  const bool has_blanks = statement.key.find_first_of(" \t\r\n") != std::string::npos;
  if ((has_blanks && first.kind != Lexeme::Kind::kQuotedName) ||
      (statement.value && (statement.key.empty() || verb.Is("reset"))))
    throw SqlError("INVALID_SET_SYNTAX", "Expected SET, SET key, SET key=value or RESET [key].");
  return statement;
}

}  // namespace

ast::Statement ParseStatement(std::string_view text, const Parameters& parameters) {
  const Lexeme first = Scan(text, 0);
  if (first.kind == Lexeme::Kind::kEnd)
    throw SqlError("PARSE_EMPTY_STATEMENT", "Syntax error: the statement is empty.");
  const Lexeme second = Scan(text, first.span.end);
  const Lexeme third = Scan(text, second.span.end);
  const bool sets_variable = first.Is("set") && second.Is("var variable") &&
                             third.kind != Lexeme::Kind::kEnd && !third.Is("= . ;");
  if (first.Is("set reset") && !sets_variable) return ParseSetting(first, text);
  return Parse(text, TOKEN_START_STATEMENT, parameters).statement;
}

ast::ExprPtr ParseExpression(std::string_view text) {
  return Parse(text, TOKEN_START_EXPRESSION).exprs[0];
}

Type ParseType(std::string_view text) { return Parse(text, TOKEN_START_TYPE).type; }

Schema ParseSchema(std::string_view text) {
  const Lexeme first = Scan(text, 0);
  const bool is_type = first.Is("struct") && Scan(text, first.span.end).Is("< <>");
  return Parse(text, is_type ? TOKEN_START_TYPE : TOKEN_START_SCHEMA).type.children();
}

ast::ExprPtr ParseColumnName(std::string_view text) {
  ast::Expr column{.kind = ast::Expr::Kind::kColumn};
  for (size_t at = 0; at <= text.size(); ++at) {
    const std::string_view rest = text.substr(at);
    if (rest == "*") {
      column.kind = ast::Expr::Kind::kStar;
      break;
    }
    const Lexeme part =
        rest.starts_with('`')
            ? Scan(rest, 0)
            : Lexeme{Lexeme::Kind::kWord, {}, rest.substr(0, rest.find_first_of(".`"))};
    at += part.text.size();
    if (part.kind == Lexeme::Kind::kUnclosed || (at < text.size() && text[at] != '.') ||
        (part.text.empty() && !text.empty())) {
      throw SqlError("INVALID_ATTRIBUTE_NAME_SYNTAX",
                     "The column name " + std::string(text) +
                         " has a stray dot or backtick. Put a name with dots in backticks.");
    }
    column.parts.push_back(parsing::Unquote(part));
  }
  return ast::Make(std::move(column));
}

Script SplitScript(std::string_view text) {
  Script script;
  std::optional<size_t> start;
  for (Lexeme next = Scan(text, 0); next.kind != Lexeme::Kind::kEnd;
       next = Scan(text, next.span.end)) {
    if (!next.Is(";")) {
      if (!start) start = next.span.begin;
    } else if (start) {
      script.statements.emplace_back(text.substr(*start, next.span.begin - *start));
      start.reset();
    }
  }
  if (start) script.rest = text.substr(*start);
  return script;
}

}  // namespace minispark::sql
