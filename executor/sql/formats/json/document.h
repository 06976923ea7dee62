#pragma once

#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "executor/sql/formats/options.h"

namespace minispark::sql {

struct JsonNode {
  enum class Kind : uint8_t { kNull, kBoolean, kNumber, kString, kArray, kObject };

  struct Iterator {
    const JsonNode& operator*() const { return *node; }
    void operator++() { node = node->next(); }
    bool operator==(const Iterator& other) const = default;

    const JsonNode* node;
  };

  // Its children follow it, each with all its own.
  const JsonNode* first_child() const { return this + 1; }
  const JsonNode* next() const { return this + size; }
  Iterator begin() const { return {first_child()}; }
  Iterator end() const { return {next()}; }
  // An object's first member of that name, or null.
  const JsonNode* Find(std::string_view name) const;

  Kind kind = Kind::kNull;
  // With all that it holds.
  uint32_t size = 1;
  // In an object.
  std::string_view key;
  // A string's value, or another scalar as it was written.
  std::string_view text;
};

// What a parser takes beyond the standard.
struct JsonDialect {
  // By `allowComments` and the like.
  static JsonDialect Of(const Options& options);

  bool single_quotes = true;
  bool non_numeric_numbers = true;
  bool comments = false;
  bool unquoted_names = false;
  bool leading_zeros = false;
  bool any_escape = false;
  bool control_characters = false;
  // Whatever follows the first value is not looked at.
  bool trailing_text = false;
};

// Numbers stay text, so that a decimal loses no digit. NaN and the infinities count as numbers.
//
// simdjson cannot do this job: Arrow's library exports the symbols of its own, different copy.
class JsonParser {
 public:
  static constexpr int kMaxDepth = 100;

  explicit JsonParser(const JsonDialect& dialect) : dialect_(dialect) {}

  // Null if the text is not one value. The nodes point into it, and are valid until the next call.
  const JsonNode* Parse(std::string_view text);
  // A sentence.
  const char* error() const { return error_; }

 private:
  bool Fail(const char* error);
  // Passes white space, and gives the character after it, or 0 at the end.
  char Peek();
  bool Take(char expected);
  bool AtQuote();
  bool ParseValue(std::string_view key, int depth);
  bool ParseItems(bool is_object, int depth);
  bool ParseName(std::string_view& name);
  bool ParseWord(JsonNode& node);
  bool ParseString(std::string_view& text);
  bool ParseEscape(std::string& out);
  std::optional<uint32_t> TakeCodeUnit();

  const JsonDialect dialect_;
  const char* next_ = nullptr;
  const char* end_ = nullptr;
  std::vector<JsonNode> nodes_;
  std::deque<std::string> unescaped_;
  const char* error_ = "";
};

// Of the /* */ or // comment with which the text starts, or 0. One that is not ended takes it all.
size_t LengthOfComment(std::string_view text);

void PrintJsonString(std::string_view text, std::string& out);
// Without white space. With `respells_numbers`, fractions come out as Java prints a double.
void PrintJson(const JsonNode& node, std::string& out, bool respells_numbers = false);

}  // namespace minispark::sql
