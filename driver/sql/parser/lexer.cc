#include "driver/sql/parser/lexer.h"

#include <algorithm>
#include <array>

#include "absl/strings/ascii.h"
#include "driver/sql/parser/spelling.h"

namespace minispark::sql::parsing {
namespace {

using enum Lexeme::Kind;

// What the functions below give, in place of a length, for what is not closed.
constexpr size_t kOpen = std::string_view::npos;

bool IsWordByte(char byte) { return absl::ascii_isalnum(byte) || byte == '_' || (byte & 0x80); }

size_t BlankLength(std::string_view text) {
  if (absl::ascii_isspace(text[0])) return 1;
  // A no-break space and a byte order mark come with pasted text and saved files.
  if (text.starts_with("\xC2\xA0")) return 2;
  if (text.starts_with("\xEF\xBB\xBF")) return 3;
  if (text.starts_with("--")) return std::min(text.find_first_of("\r\n"), text.size());
  if (!text.starts_with("/*")) return 0;
  int depth = 0;
  for (size_t i = 0; i + 1 < text.size(); ++i) {
    const std::string_view pair = text.substr(i, 2);
    if (pair != "/*" && pair != "*/") continue;
    depth += pair == "/*" ? 1 : -1;
    if (depth == 0) return i + 2;
    ++i;
  }
  return kOpen;
}

size_t QuotedLength(std::string_view text, size_t start, bool has_escapes) {
  const char quote = text[start];
  for (size_t i = start + 1; i < text.size(); ++i) {
    if (text[i] == quote && (i + 1 == text.size() || text[i + 1] != quote)) return i + 1;
    if (text[i] == quote || (has_escapes && text[i] == '\\')) ++i;
  }
  return kOpen;
}

size_t WordEnd(std::string_view text, size_t at) {
  while (at < text.size() && IsWordByte(text[at]) && BlankLength(text.substr(at)) == 0) ++at;
  return at;
}

// 0 if it is none. A name may start with digits.
size_t NumberLength(std::string_view text) {
  const auto digits_end = [&](size_t at) {
    return std::min(text.find_first_not_of("0123456789", at), text.size());
  };
  const auto is_at = [&](size_t at, std::string_view bytes) {
    return at < text.size() && bytes.find(text[at]) != kOpen;
  };
  size_t end = digits_end(0);
  if (is_at(end, ".")) end = digits_end(end + 1);
  if (end == 0 || text.substr(0, end) == ".") return 0;
  if (is_at(end, "eE")) {
    const size_t exponent = end + (is_at(end + 1, "+-") ? 2 : 1);
    if (digits_end(exponent) > exponent) end = digits_end(exponent);
  }
  const std::string_view suffix = text.substr(end, WordEnd(text, end) - end);
  return suffix.empty() || IsAmong(suffix, "l s y d f bd") ? end + suffix.size() : 0;
}

std::pair<Lexeme::Kind, size_t> Measure(std::string_view text) {
  if (text.empty()) return {kEnd, 0};
  if (text[0] == '`') return {kQuotedName, QuotedLength(text, 0, false)};
  if (text[0] == '\'' || text[0] == '"') return {kString, QuotedLength(text, 0, true)};
  if (IsAmong(text.substr(0, 2), "r' r\"")) return {kString, QuotedLength(text, 1, false)};
  if (const size_t length = NumberLength(text)) return {kNumber, length};
  if (IsWordByte(text[0])) return {kWord, WordEnd(text, 0)};
  constexpr std::array<std::string_view, 16> kLongSymbols = {
      "<=>", ">>>", "<=", ">=", "<>", "!=", "==", "!<",
      "!>",  "<<",  ">>", "||", "::", "->", "=>", "|>"};
  for (const std::string_view symbol : kLongSymbols) {
    if (text.starts_with(symbol)) return {kSymbol, symbol.size()};
  }
  return {kSymbol, 1};
}

}  // namespace

bool Lexeme::Is(std::string_view spellings) const {
  return (kind == kWord || kind == kSymbol) && IsAmong(text, spellings);
}

Lexeme Scan(std::string_view text, size_t offset, std::vector<Span>* hints) {
  const auto unclosed = [&] {
    return Lexeme{kUnclosed, {offset, text.size()}, text.substr(offset)};
  };
  while (offset < text.size()) {
    const size_t blank = BlankLength(text.substr(offset));
    if (blank == 0) break;
    if (blank == kOpen) return unclosed();
    if (hints != nullptr && text.substr(offset).starts_with("/*+"))
      hints->push_back({offset + 3, offset + blank - 2});
    offset += blank;
  }
  const auto [kind, length] = Measure(text.substr(offset));
  if (length == kOpen) return unclosed();
  return {kind, {offset, offset + length}, text.substr(offset, length)};
}

}  // namespace minispark::sql::parsing
