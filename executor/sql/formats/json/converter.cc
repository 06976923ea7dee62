#include "executor/sql/formats/json/converter.h"

#include <absl/strings/escaping.h>

#include "executor/sql/formats/record_reader.h"

namespace minispark::sql {
namespace {

using Kind = JsonNode::Kind;

bool Admits(const Type& type, const JsonNode& node) {
  if (type.is(TypeId::kBoolean)) return node.kind == Kind::kBoolean;
  if (node.kind == Kind::kNumber) return type.is_numeric();
  if (node.kind != Kind::kString || type.is_integral()) return false;
  // Of floating numbers, only NaN and the infinities may be quoted.
  return !type.is_floating() || node.text.find_first_of("0123456789") == node.text.npos;
}

}  // namespace

void JsonConverter::Target::AddChild(const Field& field, VectorBuilder& child_builder) {
  places.emplace(field.name, children.size());
  Target& child = children.emplace_back(Target{field.name, &child_builder});
  for (size_t i = 0; i < field.type.children().size(); ++i) {
    child.AddChild(field.type.children()[i], child_builder.child(i));
  }
}

JsonConverter::JsonConverter(const Options& options, bool respells_numbers)
    : format_(options), mark_(MarkOfLocale(options)), respells_numbers_(respells_numbers) {}

void JsonConverter::AppendWhole(const JsonNode& node) {
  Target& target = row_.children[0];
  const Type& type = target.builder->type();
  if (node.kind == Kind::kObject && type.is(TypeId::kArray) &&
      type.children()[0].type.is(TypeId::kStruct)) {
    AppendItems(&node, node.next(), target);
  } else {
    Append(&node, target);
  }
}

void JsonConverter::AppendFields(const JsonNode* object, Target& target) {
  if (object != nullptr) {
    // Members mostly come in the order of the fields, which spares the lookup.
    const size_t fields = target.places.size() == target.children.size() ? target.places.size() : 0;
    size_t next = 0;
    for (const JsonNode& member : *object) {
      if (next >= fields || target.children[next].name != member.key) {
        const auto place = target.places.find(member.key);
        if (place == target.places.end()) continue;
        next = place->second;
      }
      target.children[next++].value = &member;
    }
  }
  for (Target& child : target.children) Append(std::exchange(child.value, nullptr), child);
}

bool JsonConverter::Append(const JsonNode* node, Target& target) {
  VectorBuilder& out = *target.builder;
  const bool is_null =
      node == nullptr || (node->kind == Kind::kNull && !out.type().is(TypeId::kVariant));
  if (!is_null &&
      (out.type().is_nested() ? AppendNested(*node, target) : AppendScalar(*node, out))) {
    return true;
  }
  out.AppendNull();
  if (is_null || !misfit_.empty()) return is_null;
  std::string text;
  PrintJson(*node, text);
  misfit_ = Excerpt(text) + " in the field `" + std::string(target.name) +
            "` is not a value of type " + out.type().ToString() + ".";
  return false;
}

bool JsonConverter::AppendNested(const JsonNode& node, Target& target) {
  const Type& type = target.builder->type();
  if (node.kind != (type.is(TypeId::kArray) ? Kind::kArray : Kind::kObject)) return false;
  if (!type.is(TypeId::kStruct)) return AppendItems(node.first_child(), node.next(), target);
  AppendFields(&node, target);
  target.builder->EndNested();
  return true;
}

// It makes the range itself, which lets it leave items behind that belong to no row.
bool JsonConverter::AppendItems(const JsonNode* first, const JsonNode* end, Target& target) {
  const bool is_map = target.children.size() == 2;
  VectorBuilder& first_child = *target.children[0].builder;
  Range range{static_cast<uint32_t>(first_child.size()), 0};
  for (const JsonNode* item = first; item != end; item = item->next(), ++range.size) {
    if (is_map && !format_.Parse(item->key, first_child)) return false;
    if (!Append(item, target.children.back())) return false;
  }
  target.builder->AppendElement(range);
  return true;
}

bool JsonConverter::AppendScalar(const JsonNode& node, VectorBuilder& out) {
  const Type& type = out.type();
  if (type.is(TypeId::kString)) {
    if (node.kind == Kind::kString) return format_.Parse(node.text, out);
    scratch_.clear();
    PrintJson(node, scratch_, respells_numbers_);
    return format_.Parse(scratch_, out);
  }
  if (type.is(TypeId::kVariant)) {
    const std::optional<std::string_view> variant = variants_.FromJson(node);
    if (variant) out.AppendText(*variant);
    return variant.has_value();
  }
  if (type.is(TypeId::kBinary)) {
    return node.kind == Kind::kString &&
           absl::Base64Unescape({node.text.data(), node.text.size()}, &scratch_) &&
           format_.Parse(scratch_, out);
  }
  if (node.kind == Kind::kNumber && type.is(TypeId::kTimestamp)) {
    const std::optional<int64_t> seconds = ParseInteger(node.text);
    int64_t micros = 0;
    if (!seconds || __builtin_mul_overflow(*seconds, kMicrosPerSecond, &micros)) return false;
    out.AppendElement(micros);
    return true;
  }
  if (node.kind == Kind::kString && type.is(TypeId::kDecimal)) {
    return ParseLocalNumber(node.text, mark_, format_, out);
  }
  return Admits(type, node) && format_.Parse(node.text, out);
}

}  // namespace minispark::sql
