// Cuts SQL text into words, strings, numbers and symbols. It knows no keywords, and never fails.
#pragma once

#include <string_view>
#include <vector>

namespace minispark::sql::parsing {

// Offsets in the text.
struct Span {
  size_t begin = 0;
  size_t end = 0;
};

struct Lexeme {
  enum class Kind {
    kEnd,
    kWord,
    // In backticks.
    kQuotedName,
    kString,
    kNumber,
    // An operator, or any other character.
    kSymbol,
    // A string, name or comment that the text ends in.
    kUnclosed,
  };

  // Whether it is one of these words or symbols, which have spaces between them.
  bool Is(std::string_view spellings) const;

  Kind kind = Kind::kEnd;
  Span span;
  // With its quotes.
  std::string_view text;
};

// The first one at or after `offset`. If `hints` is given, it gets the insides of the /*+ hints */
// before that.
Lexeme Scan(std::string_view text, size_t offset, std::vector<Span>* hints = nullptr);

}  // namespace minispark::sql::parsing
