#include "executor/sql/formats/json/document.h"

#include <simdjson.h>

#include "executor/sql/formats/value_format.h"

namespace minispark::sql {
namespace {

namespace ondemand = simdjson::ondemand;
using Kind = JsonNode::Kind;
using simdjson::error_code;

std::optional<Kind> KindOfWord(std::string_view word) {
  if (word == "null") return Kind::kNull;
  if (word == "true" || word == "false") return Kind::kBoolean;
  if (InferNumber(word, /*drops_zeros=*/false) || word == "NaN" || word == "Infinity" ||
      word == "+Infinity" || word == "-Infinity") {
    return Kind::kNumber;
  }
  return std::nullopt;
}

// simdjson checks only what is visited, and this visits all.
error_code AddNodes(ondemand::value value, std::string_view key, int depth,
                    std::vector<JsonNode>& nodes) {
  if (depth > JsonParser::kMaxDepth) return simdjson::DEPTH_ERROR;
  const size_t place = nodes.size();
  const std::string_view token = value.raw_json_token();
  const char first = token.empty() ? '\0' : token[0];
  nodes.push_back({first == '{'   ? Kind::kObject
                   : first == '[' ? Kind::kArray
                                  : Kind::kString,
                   1, key});
  if (first == '"') return value.get_string().get(nodes.back().text);
  if (first == '{') {
    for (auto field : value.get_object()) {
      ondemand::value child;
      SIMDJSON_TRY(field.unescaped_key().get(key));
      SIMDJSON_TRY(field.value().get(child));
      SIMDJSON_TRY(AddNodes(child, key, depth + 1, nodes));
    }
  } else if (first == '[') {
    for (auto element : value.get_array()) {
      ondemand::value child;
      SIMDJSON_TRY(element.get(child));
      SIMDJSON_TRY(AddNodes(child, {}, depth + 1, nodes));
    }
  } else {
    nodes.back().text = TrimBlanks(token);
    const std::optional<Kind> kind = KindOfWord(nodes.back().text);
    if (!kind) return simdjson::TAPE_ERROR;
    nodes.back().kind = *kind;
  }
  nodes[place].size = nodes.size() - place;
  return simdjson::SUCCESS;
}

std::string WithDoubleQuotes(std::string_view text) {
  std::string out;
  char open = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '\\' && i + 1 < text.size()) {
      if (text[++i] != '\'') out += c;
      out += text[i];
    } else if (open == 0 ? c == '"' || c == '\'' : c == open) {
      open = open == 0 ? c : '\0';
      out += '"';
    } else {
      if (c == '"') out += '\\';
      out += c;
    }
  }
  return out;
}

}  // namespace

struct JsonParser::Simdjson {
  ondemand::parser parser;
};

JsonParser::JsonParser(bool allows_single_quotes)
    : allows_single_quotes_(allows_single_quotes), simdjson_(std::make_unique<Simdjson>()) {}

JsonParser::~JsonParser() = default;

const JsonNode* JsonParser::ParseStrictly(std::string_view text) {
  nodes_.clear();
  text = TrimBlanks(text);
  if (!(text.starts_with('{') && text.ends_with('}')) &&
      !(text.starts_with('[') && text.ends_with(']'))) {
    error_ = "It is not a whole JSON object.";
    return nullptr;
  }
  ondemand::document document;
  ondemand::value root;
  error_code error =
      simdjson_->parser.iterate(text, text.size() + simdjson::SIMDJSON_PADDING).get(document);
  if (error == simdjson::SUCCESS) error = document.get_value().get(root);
  if (error == simdjson::SUCCESS) error = AddNodes(root, {}, 1, nodes_);
  if (error == simdjson::SUCCESS) {
    if (document.current_location().error() != simdjson::SUCCESS) return nodes_.data();
    error = simdjson::TRAILING_CONTENT;
  }
  error_ = error == simdjson::DEPTH_ERROR ? "It is nested more than 100 deep."
                                          : simdjson::error_message(error);
  if (!error_.ends_with('.')) error_ += '.';
  return nullptr;
}

const JsonNode* JsonParser::Parse(std::string_view text) {
  const JsonNode* root = ParseStrictly(text);
  if (root != nullptr || !allows_single_quotes_ || text.find('\'') == text.npos) return root;
  requoted_ = WithDoubleQuotes(text);
  const size_t size = requoted_.size();
  requoted_.append(simdjson::SIMDJSON_PADDING, ' ');
  return ParseStrictly({requoted_.data(), size});
}

bool IsUtf8(std::string_view text) { return simdjson::validate_utf8(text); }

void PrintJsonString(std::string_view text, std::string& out) {
  constexpr std::string_view kSpecial = "\"\\\b\f\n\r\t";
  constexpr char kHex[] = "0123456789ABCDEF";
  out += '"';
  for (const char c : text) {
    if (static_cast<uint8_t>(c) >= ' ' && c != '"' && c != '\\') {
      out += c;
    } else if (const size_t special = kSpecial.find(c); special != kSpecial.npos) {
      out += {'\\', "\"\\bfnrt"[special]};
    } else {
      out += {'\\', 'u', '0', '0', kHex[c >> 4], kHex[c & 0xF]};
    }
  }
  out += '"';
}

void PrintJson(const JsonNode& node, std::string& out) {
  if (node.kind == Kind::kString) return PrintJsonString(node.text, out);
  out += node.text;
  if (node.kind < Kind::kArray) return;
  const bool is_object = node.kind == Kind::kObject;
  out += is_object ? '{' : '[';
  for (const JsonNode* child = node.first_child(); child != node.next(); child = child->next()) {
    if (child != node.first_child()) out += ',';
    if (is_object) {
      PrintJsonString(child->key, out);
      out += ':';
    }
    PrintJson(*child, out);
  }
  out += is_object ? '}' : ']';
}

}  // namespace minispark::sql
