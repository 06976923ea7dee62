#include "driver/sql/parser/reader.h"

#include <algorithm>
#include <map>

#include "absl/strings/ascii.h"
#include "driver/sql/parser/literals.h"
#include "driver/sql/parser/spelling.h"

namespace minispark::sql {
namespace parsing {
namespace {

using enum Grammar::token::token_kind_type;
using enum Lexeme::Kind;

std::string NameOf(int token) {
  return Grammar::symbol_name(static_cast<Grammar::symbol_kind_type>(token));
}

bool IsKeyword(std::string_view name) { return absl::ascii_isupper(name[0]); }

// By their text in upper case.
const std::map<std::string, int>& Tokens() {
  static const auto* const tokens = [] {
    auto* all = new std::map<std::string, int>{{"==", TOKEN_EQUAL},
                                               {"!=", TOKEN_UNEQUAL},
                                               {"!<", TOKEN_AT_LEAST},
                                               {"!>", TOKEN_AT_MOST},
                                               {"!", TOKEN_NOT},
                                               {"CHANGE", TOKEN_ALTER},
                                               {"COLUMN", TOKEN_COLUMNS},
                                               {"DBPROPERTIES", TOKEN_PROPERTIES},
                                               {"FORMATTED", TOKEN_EXTENDED},
                                               {"MINUS", TOKEN_EXCEPT},
                                               {"NAMESPACE", TOKEN_DATABASE},
                                               {"NAMESPACES", TOKEN_DATABASES},
                                               {"REGEXP", TOKEN_RLIKE},
                                               {"SCHEMA", TOKEN_DATABASE},
                                               {"SCHEMAS", TOKEN_DATABASES},
                                               {"SOME", TOKEN_ANY},
                                               {"SYSTEM_TIME", TOKEN_TIMESTAMP},
                                               {"SYSTEM_VERSION", TOKEN_VERSION},
                                               {"TEMP", TOKEN_TEMPORARY},
                                               {"VAR", TOKEN_VARIABLE}};
    for (int token = 0; token < Grammar::YYNTOKENS; ++token) all->emplace(NameOf(token), token);
    return all;
  }();
  return *tokens;
}

int TokenOf(std::string_view text, int otherwise) {
  const auto found = Tokens().find(Upper(text));
  return found == Tokens().end() ? otherwise : found->second;
}

// The keyword that `word` is likely to be a slip for, or nothing.
std::string MeantKeyword(const Lexeme& word, const std::vector<std::string>& keywords) {
  if (word.kind != kWord || word.text.size() < 3 || TokenOf(word.text, 0) != 0) return "";
  std::string meant;
  int least = word.text.size() < 6 ? 4 : 6;
  for (const std::string& keyword : keywords) {
    // Of two that are as near, one of the same length is likelier: FORM is FROM, not FOR.
    const int distance =
        2 * EditDistance(word.text, keyword) + (word.text.size() != keyword.size());
    if (distance < least) meant = keyword;
    least = std::min(least, distance);
  }
  return meant;
}

std::string Expectation(const std::vector<int>& tokens) {
  const auto has = [&](int token) { return std::ranges::count(tokens, token) > 0; };
  if (has(TOKEN_CASE)) return "an expression";
  if (has(TOKEN_EXPLAIN)) return "a statement, such as SELECT, CREATE, INSERT or SHOW";
  std::vector<std::string> names;
  const bool is_after_value = has(TOKEN_PLUS);
  if (is_after_value) names.emplace_back("an operator");
  for (const int token : tokens) {
    const std::string name = NameOf(token);
    const bool is_symbol = !absl::ascii_isalpha(name[0]);
    // After a value or a table, too much may follow to list it all.
    const bool is_telling = IsAmong(name, ") ] , AND AS ELSE END FROM JOIN ON THEN WHEN WHERE");
    if (tokens.size() <= 12 || is_telling || token == TOKEN_YYEOF)
      names.push_back(is_symbol ? "'" + name + "'" : name);
  }
  if (names.size() < 2) return names.empty() ? "something else" : names[0];
  const std::string last = names.back();
  names.pop_back();
  return Joined(names, ", ") + " or " + last;
}

}  // namespace

Reader::Reader(std::shared_ptr<const std::string> text, Span span, int start,
               const Parameters& parameters)
    : whole_text_(std::move(text)),
      text_(std::string_view(*whole_text_).substr(0, span.end)),
      start_(start),
      parameters_(parameters),
      current_{.span = {span.begin, span.begin}} {}

Parsed Reader::Read() {
  Parsed parsed;
  Grammar(*this, parsed, parsed.statement).parse();
  return parsed;
}

int Reader::Next(Grammar::value_type& value, Span& span, size_t stack_size, const Takes& takes) {
  if (!std::exchange(started_, true)) return start_;
  if (spelt_out_.empty()) {
    before_previous_ = std::exchange(previous_, current_);
    current_ = Scan(text_, current_.span.end);
    if (current_.Is("identifier") && takes(TOKEN_NAME)) ReadIdentifier();
  }
  // No level of nesting leaves more than this on the stack. Parentheses alone make no nodes.
  constexpr size_t kSymbolsPerLevel = 8;
  ast::CheckDepth(static_cast<int>(stack_size / kSymbolsPerLevel), At(current_.span));

  int token = TOKEN_YYEOF;
  if (!spelt_out_.empty()) {
    const std::optional<std::string> name = std::move(spelt_out_.front());
    spelt_out_.pop_front();
    span = current_.span;
    if (name) value.emplace<std::string>(*name);
    return name ? TOKEN_NAME : TOKEN_DOT;
  }
  if (ast::ExprPtr constant = ReadConstant(takes)) {
    value.emplace<ast::ExprPtr>(std::move(constant));
    token = TOKEN_CONSTANT;
  } else if (current_.kind == kUnclosed) {
    if (current_.text[0] == '/')
      At(current_.span).Fail("UNCLOSED_BRACKETED_COMMENT", "This comment has no closing */.");
    At(current_.span).Fail("PARSE_SYNTAX_ERROR", "This quote is never closed.");
  } else if (current_.kind == kSymbol) {
    token = SymbolToken(takes);
  } else if (current_.kind == kString) {
    token = TOKEN_STRING;
  } else if (current_.kind != kEnd) {
    token = current_.kind == kWord ? WordToken(takes) : TOKEN_NAME;
  }
  if (token == TOKEN_NAME || token == TOKEN_STRING) value.emplace<std::string>(Unquote(current_));
  span = current_.span;
  return token;
}

ast::ExprPtr Reader::ReadConstant(const Takes& takes) {
  if (current_.kind == kNumber) return NumberLiteral(current_.text, At(current_.span));
  if (!current_.Is("- : ? interval") || !takes(TOKEN_CONSTANT)) return nullptr;
  if (current_.kind == kWord) return IntervalLiteral(text_, current_.span.end, At(current_.span));
  const Lexeme next = Scan(text_, current_.span.end);
  if (!current_.Is("-")) return ReadParameter(next);
  // The sign is part of the number, or the least INT would be a BIGINT.
  if (next.kind != kNumber) return nullptr;
  current_.span.end = next.span.end;
  return NumberLiteral("-" + std::string(next.text), At(current_.span));
}

ast::ExprPtr Reader::ReadParameter(const Lexeme& next) {
  if (current_.Is(":")) {
    if (next.kind != kWord) return nullptr;
    current_.span.end = next.span.end;
    if (ast::ExprPtr value = NamedParameter(next)) return value;
  } else if (positional_used_ < parameters_.positional.size()) {
    return parameters_.positional[positional_used_++];
  }
  At(current_.span)
      .Fail("UNBOUND_SQL_PARAMETER", "No value was given for " + TextOf(current_.span) + ".");
}

ast::ExprPtr Reader::NamedParameter(const Lexeme& name) const {
  for (const auto& [known, value] : parameters_.named) {
    if (known == name.text) return value;
  }
  return nullptr;
}

void Reader::ReadIdentifier() {
  Lexeme last = Scan(text_, current_.span.end);
  if (!last.Is("(")) return;
  const auto advance = [&] { return last = Scan(text_, last.span.end); };
  std::string text;
  size_t used = positional_used_;
  while (!advance().Is(")")) {
    if (last.Is("||")) continue;
    ast::ExprPtr part;
    if (last.kind == kString) part = StringLiteral(Unquote(last), {});
    if (last.Is("?") && used < parameters_.positional.size()) part = parameters_.positional[used++];
    if (last.Is(":")) part = NamedParameter(advance());
    // What takes more than joining strings is left to the analyzer.
    if (!part || part->kind != ast::Expr::Kind::kLiteral || !part->type.is(TypeId::kString)) return;
    text += part->value.bytes();
  }
  if (text.empty()) return;
  const ast::ExprPtr name = ParseColumnName(text);
  if (name->kind != ast::Expr::Kind::kColumn) return;
  for (const std::string& part : name->parts)
    spelt_out_.insert(spelt_out_.end(), {part, std::nullopt});
  spelt_out_.pop_back();
  positional_used_ = used;
  current_.span.end = last.span.end;
}

int Reader::WordToken(const Takes& takes) const {
  const int keyword = TokenOf(current_.text, TOKEN_NAME);
  if (keyword == TOKEN_NAME) return keyword;
  const Lexeme next = Scan(text_, current_.span.end);
  if (keyword == TOKEN_RETURN && takes(keyword))
    return next.Is("select with values from table") ? TOKEN_RETURN_QUERY : keyword;
  if (!takes(TOKEN_NAME)) return keyword;
  if (!takes(keyword)) {
    // "SELECT a, FROM t" is a mistake, though it could be read as a column with an alias.
    const bool starts_clause = current_.Is("select from where having join on and or then when") &&
                               !previous_.Is("as .") && next.kind != kSymbol && next.kind != kEnd &&
                               TokenOf(next.text, TOKEN_NAME) == TOKEN_NAME;
    return starts_clause ? keyword : TOKEN_NAME;
  }
  // Either would do here, so the neighbours decide.
  bool is_keyword = !next.Is(", ) . = < > <= >= <> != / from as");
  if (current_.Is("null true false from as where having")) is_keyword = true;
  if (current_.Is("array map struct")) is_keyword = next.Is("< <>");
  if (current_.Is("struct") && takes(TOKEN_CASE)) is_keyword = next.Is("(");
  if (current_.Is("constraint"))
    is_keyword = Scan(text_, next.span.end).Is("check primary foreign unique");
  if (current_.Is("local")) is_keyword = next.Is("directory");
  if (current_.Is("directory")) is_keyword = next.kind == kString || next.Is("using");
  if (current_.Is("any some cast try_cast exists filter pivot position")) is_keyword = next.Is("(");
  if (current_.Is("both leading trailing")) is_keyword &= before_previous_.Is("trim");
  if (current_.Is("both leading trailing") && next.Is("from")) is_keyword = true;
  if (current_.Is("interval")) is_keyword = next.kind == kWord && !next.Is("not comment as from");
  if (current_.Is("grouping")) is_keyword = next.Is("sets");
  if (current_.Is("current")) is_keyword = next.Is("row");
  if (keyword == TOKEN_VERSION || keyword == TOKEN_TIMESTAMP)
    is_keyword = next.Is("as") && Scan(text_, next.span.end).Is("of");
  if (keyword == TOKEN_FOR && takes(TOKEN_VERSION))
    is_keyword = next.Is("version timestamp system_version system_time");
  if (current_.Is("database schema namespace function query extended formatted history detail"))
    is_keyword &= next.kind != kEnd && !next.Is(";");
  return is_keyword ? keyword : TOKEN_NAME;
}

int Reader::SymbolToken(const Takes& takes) {
  const int token = TokenOf(current_.text, TOKEN_YYUNDEF);
  if (current_.text[0] != '>' || takes(token)) return token;
  // It may be the end of ARRAY<ARRAY<INT>>.
  current_.span.end = current_.span.begin + 1;
  return TOKEN_GREATER;
}

std::string Reader::TextOf(Span span) const {
  return std::string(text_.substr(span.begin, span.end - span.begin));
}

ast::Exprs Reader::HintsAfter(Span select) const {
  std::vector<Span> comments;
  if (start_ != TOKEN_START_HINTS) Scan(text_, select.end, &comments);
  ast::Exprs hints;
  for (const Span comment : comments) {
    const Parsed parsed = Reader(whole_text_, comment, TOKEN_START_HINTS, parameters_).Read();
    hints.insert(hints.end(), parsed.exprs.begin(), parsed.exprs.end());
  }
  return hints;
}

void Reader::FailExpecting(const std::vector<int>& tokens) const {
  std::vector<std::string> keywords;
  for (const int token : tokens) {
    if (IsKeyword(NameOf(token))) keywords.push_back(NameOf(token));
  }
  if (previous_.kind == kEnd && start_ == TOKEN_START_STATEMENT) keywords = Keywords();
  std::string advice = "Expected " + Expectation(tokens) + ".";
  // A misspelt keyword often passes for an alias, and the error comes a word later.
  const std::string meant_before = MeantKeyword(previous_, Keywords());
  if (const std::string meant = MeantKeyword(current_, keywords); !meant.empty()) {
    advice = "Did you mean " + meant + "?";
  } else if (!meant_before.empty()) {
    advice += " Should '" + std::string(previous_.text) + "' be " + meant_before + "?";
  }
  const std::string place =
      current_.kind == kEnd ? "end of input" : "'" + std::string(current_.text.substr(0, 60)) + "'";
  At(current_.kind == kEnd ? Span{previous_.span.end} : current_.span)
      .Fail("PARSE_SYNTAX_ERROR", "Syntax error at or near " + place + ". " + advice);
}

}  // namespace parsing

std::vector<std::string> Keywords() {
  std::vector<std::string> keywords;
  for (const auto& [text, token] : parsing::Tokens()) {
    if (parsing::IsKeyword(text)) keywords.push_back(text);
  }
  return keywords;
}

}  // namespace minispark::sql
