#pragma once

#include <memory>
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

// Parses with simdjson. Numbers stay text, so that a decimal loses no digit. NaN and the infinities
// count as numbers.
class JsonParser {
 public:
  static constexpr int kMaxDepth = 100;

  explicit JsonParser(bool allows_single_quotes);
  ~JsonParser();

  // Null if the text is not one object or array. 64 bytes after it must be readable. The nodes are
  // valid until the next call.
  const JsonNode* Parse(std::string_view text);
  // A sentence.
  const std::string& error() const { return error_; }

 private:
  struct Simdjson;

  const JsonNode* ParseStrictly(std::string_view text);

  const bool allows_single_quotes_;
  const std::unique_ptr<Simdjson> simdjson_;
  std::vector<JsonNode> nodes_;
  std::string requoted_;
  std::string error_;
};

bool IsUtf8(std::string_view text);

void PrintJsonString(std::string_view text, std::string& out);
// Without white space.
void PrintJson(const JsonNode& node, std::string& out);

}  // namespace minispark::sql
