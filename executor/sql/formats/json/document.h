#pragma once

#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace minispark::sql {

struct JsonNode {
  enum class Kind : uint8_t { kNull, kBoolean, kNumber, kString, kArray, kObject };

  // Its children follow it, each with all its own.
  const JsonNode* first_child() const { return this + 1; }
  const JsonNode* next() const { return this + size; }

  Kind kind = Kind::kNull;
  // With all that it holds.
  uint32_t size = 1;
  // In an object.
  std::string_view key;
  // A string's value, or another scalar as it was written.
  std::string_view text;
};

// Numbers stay text, so that a decimal loses no digit. NaN and the infinities count as numbers.
//
// simdjson cannot do this job: Arrow's library exports the symbols of its own, different copy.
class JsonParser {
 public:
  static constexpr int kMaxDepth = 100;

  explicit JsonParser(bool allows_single_quotes) : allows_single_quotes_(allows_single_quotes) {}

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
  bool ParseWord(JsonNode& node);
  bool ParseString(std::string_view& text);
  bool ParseEscape(std::string& out);
  std::optional<uint32_t> TakeCodeUnit();

  const bool allows_single_quotes_;
  const char* next_ = nullptr;
  const char* end_ = nullptr;
  std::vector<JsonNode> nodes_;
  std::deque<std::string> unescaped_;
  const char* error_ = "";
};

void PrintJsonString(std::string_view text, std::string& out);
// Without white space.
void PrintJson(const JsonNode& node, std::string& out);

}  // namespace minispark::sql
