#pragma once

#include <deque>
#include <functional>

#include "driver/sql/parser/grammar.h"
#include "driver/sql/parser/parser.h"

namespace minispark::sql::parsing {

// What was read. Which member is set depends on the first token.
struct Parsed {
  ast::Statement statement;
  ast::Exprs exprs;
  Type type;
};

// Feeds one text to the grammar, and decides which of its words are keywords.
class Reader {
 public:
  // Whether the grammar can take that token next.
  using Takes = std::function<bool(int)>;

  // Reads only `span` of the text. `start` is the token that says what it should be.
  Reader(std::shared_ptr<const std::string> text, Span span, int start,
         const Parameters& parameters);

  Parsed Read();

  // The rest is for the grammar.
  int Next(Grammar::value_type& value, Span& span, size_t stack_size, const Takes& takes);
  ast::Position At(Span span) const { return {whole_text_, span.begin}; }
  std::string TextOf(Span span) const;
  // The hints in the comments after a SELECT, as calls.
  ast::Exprs HintsAfter(Span select) const;
  [[noreturn]] void FailExpecting(const std::vector<int>& tokens) const;

 private:
  // Gives a number, interval or parameter that starts at `current_`, and extends that over it.
  ast::ExprPtr ReadConstant(const Takes& takes);
  ast::ExprPtr ReadParameter(const Lexeme& next);
  // If IDENTIFIER('a.' || :b) starts at `current_`, extends that over it and fills `spelt_out_`.
  void ReadIdentifier();
  ast::ExprPtr NamedParameter(const Lexeme& name) const;
  int WordToken(const Takes& takes) const;
  int SymbolToken(const Takes& takes);

  std::shared_ptr<const std::string> whole_text_;
  // Up to the end of the span.
  std::string_view text_;
  int start_;
  bool started_ = false;
  const Parameters& parameters_;
  size_t positional_used_ = 0;
  Lexeme before_previous_;
  Lexeme previous_;
  Lexeme current_;
  // The tokens that `current_` has yet to give: names, and nothing for the dots between them.
  std::deque<std::optional<std::string>> spelt_out_;
};

}  // namespace minispark::sql::parsing
