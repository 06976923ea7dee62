#include "executor/sql/formats/json/document.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <charconv>

#include "executor/sql/formats/byte_search.h"
#include "executor/sql/formats/value_format.h"
#include "executor/sql/functions/utf8.h"

namespace minispark::sql {
namespace {

using Kind = JsonNode::Kind;

std::optional<Kind> KindOfWord(std::string_view word, const JsonDialect& dialect) {
  if (word == "null") return Kind::kNull;
  if (word == "true" || word == "false") return Kind::kBoolean;
  if (InferNumber(word, dialect.leading_zeros)) return Kind::kNumber;
  const bool is_special = word == "NaN" || word == "Infinity" || word == "+Infinity" ||
                          word == "-Infinity" || word == "+INF" || word == "-INF";
  return is_special && dialect.non_numeric_numbers ? std::optional(Kind::kNumber) : std::nullopt;
}

const char* SkipDigits(const char* at, const char* end) {
  return FindByte(at, end, [](auto byte) { return (byte < '0') | (byte > '9'); });
}

// The end of digits with or without a fraction, which most numbers are. They do not start with 0.
const char* SkipPlainNumber(const char* at, const char* end) {
  if (at == end || *at < '1' || *at > '9') return at;
  at = SkipDigits(at, end);
  return at < end && *at == '.' ? SkipDigits(at + 1, end) : at;
}

// The first character that a string in such quotes cannot hold as it is.
[[gnu::always_inline]] inline const char* FindSpecial(const char* at, const char* end,
                                                      uint8_t quote, uint8_t least) {
  return FindByte(at, end,
                  [=](auto byte) { return (byte == quote) | (byte == '\\') | (byte < least); });
}

// Takes a string that is in double quotes and has no escape, as most are.
[[gnu::always_inline]] inline bool TakePlainString(const char*& next, const char* end,
                                                   std::string_view& text) {
  if (next == end || *next != '"') return false;
  const char* const close = FindSpecial(next + 1, end, '"', ' ');
  if (close == end || *close != '"') return false;
  text = {next + 1, close};
  next = close + 1;
  return true;
}

}  // namespace

const JsonNode* JsonNode::Find(std::string_view name) const {
  for (const JsonNode& member : *this) {
    if (kind == Kind::kObject && member.key == name) return &member;
  }
  return nullptr;
}

JsonDialect JsonDialect::Of(const Options& options) {
  return {.single_quotes = options.Flag("allowSingleQuotes", true),
          .non_numeric_numbers = options.Flag("allowNonNumericNumbers", true),
          .comments = options.Flag("allowComments"),
          .unquoted_names = options.Flag("allowUnquotedFieldNames"),
          .leading_zeros = options.Flag("allowNumericLeadingZeros"),
          .any_escape = options.Flag("allowBackslashEscapingAnyCharacter"),
          .control_characters = options.Flag("allowUnquotedControlChars")};
}

size_t LengthOfComment(std::string_view text) {
  if (text.starts_with("//")) return std::min(text.size(), text.find_first_of("\r\n"));
  if (!text.starts_with("/*")) return 0;
  const size_t end = text.find("*/", 2);
  return end == std::string_view::npos ? text.size() : end + 2;
}

bool JsonParser::Fail(const char* error) {
  error_ = next_ == end_ ? "It is cut off." : error;
  return false;
}

inline char JsonParser::Peek() {
  if (next_ < end_ && *next_ > ' ' && *next_ != '/') return *next_;
  while (true) {
    while (next_ < end_ && absl::ascii_isspace(*next_)) ++next_;
    if (next_ == end_) return '\0';
    const size_t comment = *next_ == '/' && dialect_.comments ? LengthOfComment({next_, end_}) : 0;
    if (comment == 0) return *next_;
    next_ += comment;
  }
}

inline bool JsonParser::Take(char expected) {
  if ((next_ == end_ || *next_ != expected) && Peek() != expected) return false;
  ++next_;
  return true;
}

inline bool JsonParser::AtQuote() {
  const char next = Peek();
  return next == '"' || (next == '\'' && dialect_.single_quotes);
}

[[gnu::always_inline]] inline bool JsonParser::ParseValue(std::string_view key, int depth) {
  if (depth > kMaxDepth) return Fail("It is nested more than 100 deep.");
  const size_t place = nodes_.size();
  JsonNode& node = nodes_.emplace_back(JsonNode{Kind::kString, 1, key});
  const char first = Peek();
  if (TakePlainString(next_, end_, node.text)) return true;
  if (first == '"' || (first == '\'' && AtQuote())) return ParseString(node.text);
  const bool is_object = first == '{';
  if (!is_object && first != '[') return ParseWord(node);
  ++next_;
  node.kind = is_object ? Kind::kObject : Kind::kArray;
  if (!ParseItems(is_object, depth + 1)) return false;
  nodes_[place].size = nodes_.size() - place;
  return true;
}

const JsonNode* JsonParser::Parse(std::string_view text) {
  next_ = text.begin();
  end_ = text.end();
  nodes_.clear();
  if (!unescaped_.empty()) unescaped_.clear();
  if (!ParseValue({}, 1)) return nullptr;
  Peek();
  const bool is_whole = next_ == end_ || dialect_.trailing_text || Fail("More follows its end.");
  return is_whole ? nodes_.data() : nullptr;
}

bool JsonParser::ParseItems(bool is_object, int depth) {
  const char close = is_object ? '}' : ']';
  if (Take(close)) return true;
  do {
    std::string_view key;
    if (is_object) {
      if (!ParseName(key)) return false;
      if (!Take(':')) return Fail("A colon is missing.");
    }
    if (!ParseValue(key, depth)) return false;
  } while (Take(','));
  return Take(close) || Fail("A comma or a closing bracket is missing.");
}

inline bool JsonParser::ParseName(std::string_view& name) {
  if (next_ < end_ && *next_ == ' ') ++next_;
  if (TakePlainString(next_, end_, name)) return true;
  if (AtQuote()) return ParseString(name);
  const auto is_in_name = [](char c) {
    return absl::ascii_isalnum(c) || (c & 0x80) != 0 ||
           std::string_view("_$@#*+-").find(c) != std::string_view::npos;
  };
  const char* const start = next_;
  while (dialect_.unquoted_names && next_ < end_ && is_in_name(*next_)) ++next_;
  name = {start, next_};
  return !name.empty() || Fail("A name in quotes is missing.");
}

inline bool JsonParser::ParseWord(JsonNode& node) {
  const char* const start = next_;
  const char* const number_end = next_ = SkipPlainNumber(start, end_);
  while (next_ < end_ &&
         (absl::ascii_isalnum(*next_) || *next_ == '.' || *next_ == '-' || *next_ == '+')) {
    ++next_;
  }
  node.text = {start, next_};
  const std::optional<Kind> kind =
      next_ == number_end && next_ > start ? Kind::kNumber : KindOfWord(node.text, dialect_);
  node.kind = kind.value_or(Kind::kNull);
  return kind || Fail("A value is missing or misspelled.");
}

bool JsonParser::ParseString(std::string_view& text) {
  const char quote = *next_++;
  const uint8_t least = dialect_.control_characters ? 0 : ' ';
  std::string* copy = nullptr;
  while (true) {
    const char* const at = FindSpecial(next_, end_, quote, least);
    text = {std::exchange(next_, at), at};
    if (at == end_ || (*at != quote && *at != '\\'))
      return Fail("A string has a control character.");
    ++next_;
    if (*at != quote && copy == nullptr) copy = &unescaped_.emplace_back();
    if (copy != nullptr) text = copy->append(text);
    if (*at == quote) return true;
    if (!ParseEscape(*copy)) return Fail("A string has an invalid escape.");
  }
}

// Such as `u00e9`.
std::optional<uint32_t> JsonParser::TakeCodeUnit() {
  constexpr int kLength = 5;
  uint32_t unit = 0;
  if (end_ - next_ < kLength || *next_ != 'u' ||
      std::from_chars(next_ + 1, next_ + kLength, unit, 16).ptr != next_ + kLength) {
    return std::nullopt;
  }
  next_ += kLength;
  return unit;
}

bool JsonParser::ParseEscape(std::string& out) {
  constexpr std::string_view kLetters = "\"'\\/bfnrt";
  if (const size_t letter = next_ < end_ ? kLetters.find(*next_) : kLetters.npos;
      letter != kLetters.npos) {
    out += "\"'\\/\b\f\n\r\t"[letter];
    ++next_;
    return true;
  }
  if (dialect_.any_escape && next_ < end_ && *next_ != 'u') {
    out += *next_++;
    return true;
  }
  std::optional<uint32_t> code = TakeCodeUnit();
  if (!code) return false;
  if (*code >> 10 == 0xD800 >> 10 && next_ < end_ && *next_ == '\\') {
    const char* const after_high = next_++;
    const uint32_t low = TakeCodeUnit().value_or(0);
    if (low >> 10 == 0xDC00 >> 10) {
      code = 0x10000 + ((*code & 0x3FF) << 10 | (low & 0x3FF));
    } else {
      next_ = after_high;
    }
  }
  // As in Java, half a surrogate pair becomes a question mark.
  AppendCodePoint(*code >> 11 == 0xD800 >> 11 ? '?' : *code, out);
  return true;
}

void PrintJsonString(std::string_view text, std::string& out) {
  constexpr std::string_view kSpecial = "\"\\\b\f\n\r\t";
  constexpr char kHex[] = "0123456789ABCDEF";
  out += '"';
  for (const char* at = text.begin();; ++at) {
    const char* const plain = std::exchange(at, FindSpecial(at, text.end(), '"', ' '));
    out.append(plain, at - plain);
    if (at == text.end()) break;
    const char c = *at;
    if (const size_t special = kSpecial.find(c); special != kSpecial.npos) {
      out += {'\\', "\"\\bfnrt"[special]};
    } else {
      out += {'\\', 'u', '0', '0', kHex[c >> 4], kHex[c & 0xF]};
    }
  }
  out += '"';
}

void PrintJson(const JsonNode& node, std::string& out, bool respells_numbers) {
  if (node.kind == Kind::kString) return PrintJsonString(node.text, out);
  if (respells_numbers && node.kind == Kind::kNumber &&
      node.text.find_first_of(".eE") != std::string_view::npos) {
    return PrintDouble(*ParseDouble(node.text), out);
  }
  out += node.text;
  if (node.kind < Kind::kArray) return;
  const bool is_object = node.kind == Kind::kObject;
  out += is_object ? '{' : '[';
  for (const JsonNode& child : node) {
    if (&child != node.first_child()) out += ',';
    if (is_object) {
      PrintJsonString(child.key, out);
      out += ':';
    }
    PrintJson(child, out, respells_numbers);
  }
  out += is_object ? '}' : ']';
}

}  // namespace minispark::sql
