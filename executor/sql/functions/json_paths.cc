// The functions that look into JSON without a schema. Text that is no JSON gives NULL.
#include <charconv>

#include "executor/sql/formats/json/document.h"
#include "executor/sql/functions/families.h"
#include "executor/sql/functions/format_calls.h"

namespace minispark::sql {
namespace {

using Kind = JsonNode::Kind;

struct PathStep {
  enum class Kind { kMember, kIndex, kEach };

  Kind kind;
  std::string name;
  uint64_t index = 0;
};
using Path = std::span<const PathStep>;

// Takes `.name`, `['name']`, `[3]` or `[*]` off the text. In Spark, `.*` matches nothing.
std::optional<PathStep> TakeStep(std::string_view& text) {
  const bool is_quoted = text.starts_with("['");
  if (is_quoted || text.starts_with('.')) {
    text.remove_prefix(is_quoted ? 2 : 1);
    text.remove_prefix(std::min(text.size(), text.find_first_not_of(' ')));
    const std::string_view name =
        text.substr(0, is_quoted ? text.find("']") : text.find_first_of(".["));
    if (name.empty() || name == "*" || (is_quoted && name.size() == text.size()))
      return std::nullopt;
    text.remove_prefix(name.size() + (is_quoted ? 2 : 0));
    return PathStep{PathStep::Kind::kMember, std::string(name)};
  }
  const size_t end = text.find(']');
  if (!text.starts_with('[') || end == std::string_view::npos) return std::nullopt;
  const std::string_view inner = TrimBlanks(text.substr(1, end - 1));
  text.remove_prefix(end + 1);
  if (inner == "*") return PathStep{PathStep::Kind::kEach};
  PathStep step{PathStep::Kind::kIndex};
  const auto [last, error] = std::from_chars(inner.begin(), inner.end(), step.index);
  return error == std::errc() && last == inner.end() ? std::optional(step) : std::nullopt;
}

std::optional<std::vector<PathStep>> ParsePath(std::string_view text) {
  if (!text.starts_with('$')) return std::nullopt;
  text.remove_prefix(1);
  std::vector<PathStep> steps;
  while (!text.empty()) {
    std::optional<PathStep> step = TakeStep(text);
    if (!step) return std::nullopt;
    steps.push_back(*std::move(step));
  }
  return steps;
}

// How what a path reaches is written.
enum class Style {
  // A string without its quotes.
  kBare,
  kQuoted,
  // An array's elements, at any depth, in its place.
  kFlat,
};

bool StartsWithEach(Path path) { return !path.empty() && path[0].kind == PathStep::Kind::kEach; }

void Separate(std::string& out) {
  if (!out.empty() && out.back() != '[') out += ',';
}

bool Follow(const JsonNode& node, Path path, Style style, std::string& out);

// Gives how many elements had a match.
int FollowEach(const JsonNode& array, Path path, Style style, std::string& out) {
  int matches = 0;
  for (const JsonNode& element : array) matches += Follow(element, path, style, out) ? 1 : 0;
  return matches;
}

// The outermost [*] leaves out the brackets around a single match. Two in a row flatten.
bool FollowWildcard(const JsonNode& array, Path rest, Style style, std::string& out) {
  const bool flattens = StartsWithEach(rest);
  const size_t before = out.size();
  Separate(out);
  const size_t bracket = out.size();
  out += '[';
  const int matches =
      FollowEach(array, flattens ? rest.subspan(1) : rest,
                 flattens || style == Style::kFlat ? Style::kFlat : Style::kQuoted, out);
  if (flattens || style == Style::kQuoted || matches > 1) {
    out += ']';
  } else {
    matches == 0 ? out.erase(before) : out.erase(bracket, 1);
  }
  return matches > 0;
}

// Gives whether anything matched.
bool Follow(const JsonNode& node, Path path, Style style, std::string& out) {
  if (path.empty()) {
    if (style == Style::kFlat && node.kind == Kind::kArray)
      return FollowEach(node, path, style, out) > 0;
    Separate(out);
    const bool is_bare = style == Style::kBare && node.kind == Kind::kString;
    is_bare ? void(out += node.text) : PrintJson(node, out, /*respells_numbers=*/true);
    return true;
  }
  const PathStep& step = path[0];
  const Path rest = path.subspan(1);
  if (node.kind != (step.kind == PathStep::Kind::kMember ? Kind::kObject : Kind::kArray))
    return false;
  if (step.kind == PathStep::Kind::kEach) return FollowWildcard(node, rest, style, out);
  uint64_t index = 0;
  for (const JsonNode& child : node) {
    if (step.kind == PathStep::Kind::kMember) {
      if (child.key == step.name && child.kind != Kind::kNull && Follow(child, rest, style, out))
        return true;
    } else if (index++ == step.index) {
      return Follow(child, rest, StartsWithEach(rest) ? Style::kQuoted : style, out);
    }
  }
  return false;
}

struct Lookup {
  JsonParser parser{
      {.non_numeric_numbers = false, .control_characters = true, .trailing_text = true}};
  std::string path_text;
  std::optional<std::vector<PathStep>> path;
};

std::optional<std::string_view> GetJsonObject(Call& call, std::string_view json,
                                              std::string_view path) {
  auto& lookup = call.State<Lookup>();
  if (path != lookup.path_text) lookup.path = ParsePath(lookup.path_text = path);
  const JsonNode* root = lookup.path ? lookup.parser.Parse(json) : nullptr;
  std::string& out = call.Scratch();
  if (root == nullptr || !Follow(*root, *lookup.path, Style::kBare, out)) return std::nullopt;
  return out;
}

std::optional<int32_t> JsonArrayLength(Call& call, std::string_view json) {
  const JsonNode* root = call.State<Lookup>().parser.Parse(json);
  if (root == nullptr || root->kind != Kind::kArray) return std::nullopt;
  int32_t length = 0;
  for (auto element = root->begin(); element != root->end(); ++element) ++length;
  return length;
}

ExprPtr ResolveJsonObjectKeys(Binding& call) {
  call.Expect(0, TypeId::kString);
  return call.Make(Type::Array(TypeId::kString));
}

Vector JsonObjectKeys(Call& call) {
  JsonParser& parser = call.State<Lookup>().parser;
  VectorBuilder keys(call.type);
  for (int row = 0; row < call.rows; ++row) {
    const Vector& texts = call.args[0];
    const JsonNode* root = texts.IsNull(row) ? nullptr : parser.Parse(texts.At<Text>(row).view());
    if (root == nullptr || root->kind != Kind::kObject) {
      keys.AppendNull();
      continue;
    }
    for (const JsonNode& member : *root) keys.child(0).AppendText(member.key);
    keys.EndNested();
  }
  return keys.Finish();
}

}  // namespace

void RegisterJsonPathFunctions(FunctionRegistry& registry) {
  registry.AddScalar<GetJsonObject>("get_json_object");
  registry.AddScalar<JsonArrayLength>("json_array_length");
  registry.Add("json_object_keys", 1, 1, ResolveJsonObjectKeys, JsonObjectKeys);
}

}  // namespace minispark::sql
