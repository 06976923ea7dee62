#include "executor/sql/formats/json/reader.h"

#include <absl/strings/escaping.h>

#include <unordered_map>

#include "executor/sql/formats/json/records.h"
#include "executor/sql/formats/value_format.h"

namespace minispark::sql {
namespace {

using Kind = JsonNode::Kind;

// Where the values at one place in the records go.
struct Target {
  void AddChild(const Field& field, VectorBuilder& child_builder) {
    places.emplace(field.name, children.size());
    Target& child = children.emplace_back(Target{field.name, &child_builder});
    if (!field.type.is_nested()) return;
    for (size_t i = 0; i < field.type.children().size(); ++i) {
      child.AddChild(field.type.children()[i], child_builder.child(i));
    }
  }

  std::string_view name;
  VectorBuilder* builder = nullptr;
  std::vector<Target> children;
  std::unordered_map<std::string_view, size_t> places;
  // While its parent's object is read.
  const JsonNode* value = nullptr;
};

// Appends what fits, and NULL for what does not.
class JsonConverter {
 public:
  explicit JsonConverter(const Options& options) : format_(options) {}

  // About the first value since the last call that did not fit. Empty if all did.
  std::string TakeMisfit() { return std::exchange(misfit_, {}); }

  void AppendFields(const JsonNode* object, Target& target) {
    if (object != nullptr) {
      for (const JsonNode* node = object->first_child(); node != object->next();
           node = node->next()) {
        const auto place = target.places.find(node->key);
        if (place != target.places.end()) target.children[place->second].value = node;
      }
    }
    for (Target& child : target.children) Append(std::exchange(child.value, nullptr), child);
  }

 private:
  void Append(const JsonNode* node, Target& target) {
    VectorBuilder& out = *target.builder;
    if (node == nullptr || node->kind == Kind::kNull) return out.AppendNull();
    if (out.type().is_nested() ? AppendNested(*node, target) : AppendScalar(*node, out)) return;
    out.AppendNull();
    if (!misfit_.empty()) return;
    std::string text;
    PrintJson(*node, text);
    misfit_ = Excerpt(text) + " in the field `" + std::string(target.name) +
              "` is not a value of type " + out.type().ToString() + ".";
  }

  bool AppendNested(const JsonNode& node, Target& target) {
    const Type& type = target.builder->type();
    if (node.kind != (type.is(TypeId::kArray) ? Kind::kArray : Kind::kObject)) return false;
    if (type.is(TypeId::kStruct)) {
      AppendFields(&node, target);
    } else {
      for (const JsonNode* item = node.first_child(); item != node.next(); item = item->next()) {
        if (type.is(TypeId::kMap) && !format_.Parse(item->key, *target.children[0].builder)) {
          misfit_ = "The key " + Excerpt(item->key) + " does not fit " + type.ToString() + ".";
          continue;
        }
        Append(item, target.children.back());
      }
    }
    target.builder->EndNested();
    return true;
  }

  bool AppendScalar(const JsonNode& node, VectorBuilder& out) {
    const Type& type = out.type();
    if (type.is(TypeId::kString) && node.kind >= Kind::kArray) {
      scratch_.clear();
      PrintJson(node, scratch_);
      return format_.Parse(scratch_, out);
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
    return Admits(type, node) && format_.Parse(node.text, out);
  }

  static bool Admits(const Type& type, const JsonNode& node) {
    if (type.is(TypeId::kString)) return true;
    if (type.is(TypeId::kBoolean)) return node.kind == Kind::kBoolean;
    if (node.kind == Kind::kNumber) return type.is_numeric();
    if (node.kind != Kind::kString || type.is_integral()) return false;
    // Of floating numbers, only NaN and the infinities may be quoted.
    return !type.is_floating() || node.text.find_first_of("0123456789") == node.text.npos;
  }

  const ValueFormat format_;
  std::string misfit_;
  std::string scratch_;
};

}  // namespace

void ReadJson(const ScanSpec& spec, const FilePiece& piece, RecordBatcher& batcher) {
  Target row;
  for (const int column : batcher.data_columns()) {
    if (VectorBuilder* builder = batcher.builder(column))
      row.AddChild(spec.stored[column], *builder);
  }
  JsonConverter converter(spec.options);
  JsonRecords records(spec.options, spec.files[piece.file].info, piece.begin, piece.end);
  while (records.Next()) {
    converter.AppendFields(records.object(), row);
    const std::string cause =
        records.object() == nullptr ? records.error() : converter.TakeMisfit();
    if (!cause.empty()) batcher.Reject(records.input(), records.text(), cause);
    batcher.EndRow(records.text());
  }
}

bool IsJsonLines(const Options& options, const FileInfo& file) {
  return JsonRecords(options, file, 0, file.size).is_by_line();
}

}  // namespace minispark::sql
