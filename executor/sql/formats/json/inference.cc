#include "executor/sql/formats/json/inference.h"

#include <algorithm>
#include <map>

#include "executor/sql/formats/json/records.h"
#include "executor/sql/formats/record_reader.h"
#include "executor/sql/formats/value_format.h"

namespace minispark::sql {
namespace {

using Kind = JsonNode::Kind;

// A type that widens in place.
struct Shape {
  // Whether it is, or now becomes, an array or a struct. Any other mix is a string.
  bool Become(TypeId nested) {
    if (id == TypeId::kNull) id = nested;
    if (id != nested) *this = {TypeId::kString, TypeId::kString};
    return id == nested;
  }
  Shape& Child(std::string_view name) {
    const auto known = children.find(name);
    return known != children.end() ? known->second : children[std::string(name)];
  }

  void Add(const Type& type) {
    if (type.is(TypeId::kNull) || (id == type.id() && scalar == type)) return;
    if (!type.is_nested()) {
      scalar = id >= TypeId::kArray ? TypeId::kString : WiderType(scalar, type);
      id = scalar.id();
    } else if (Become(type.id())) {
      for (const Field& field : type.children()) {
        Child(id == TypeId::kArray ? "" : field.name).Add(field.type);
      }
    }
  }

  Schema Fields() const {
    Schema fields;
    for (const auto& [name, child] : children) fields.push_back({name, child.ToType()});
    return fields;
  }
  Type ToType() const {
    if (id == TypeId::kArray) return Type::Array(children.empty() ? Type() : Fields()[0].type);
    return id == TypeId::kStruct ? Type::Struct(Fields()) : scalar;
  }

  TypeId id = TypeId::kNull;
  Type scalar;
  // An array's element has the empty name.
  std::map<std::string, Shape, std::less<>> children;
};

class JsonInference {
 public:
  explicit JsonInference(const Options& options)
      : format_(options),
        keeps_text_(options.Flag("primitivesAsString")),
        prefers_decimal_(options.Flag("prefersDecimal")),
        infers_timestamps_(options.Flag("inferTimestamp")) {}

  int64_t fields() const { return fields_; }

  void Add(const JsonNode& node, Shape& shape) {
    // Nothing widens a string.
    if (shape.id == TypeId::kString) return;
    if (node.kind < Kind::kArray) return shape.Add(TypeOf(node));
    if (!shape.Become(node.kind == Kind::kArray ? TypeId::kArray : TypeId::kStruct)) return;
    fields_ -= std::ssize(shape.children);
    for (const JsonNode* child = node.first_child(); child != node.next(); child = child->next()) {
      Add(*child, shape.Child(child->key));
    }
    fields_ += std::ssize(shape.children);
  }

 private:
  Type TypeOf(const JsonNode& node) const {
    if (node.kind == Kind::kNull) return TypeId::kNull;
    if (node.kind == Kind::kString && infers_timestamps_) {
      return format_.InferTimestamp(node.text).value_or(TypeId::kString);
    }
    if (node.kind == Kind::kString || keeps_text_) return TypeId::kString;
    if (node.kind == Kind::kBoolean) return TypeId::kBoolean;
    const Type number = InferNumber(node.text, /*drops_zeros=*/false).value_or(TypeId::kDouble);
    if (number.is(TypeId::kDouble) && prefers_decimal_) return DecimalFor(node.text);
    return number.is(TypeId::kInt) ? TypeId::kLong : number;
  }

  static Type DecimalFor(std::string_view text) {
    text.remove_prefix(std::min(text.size(), text.find_first_not_of("-0")));
    const size_t point = text.find('.');
    if (point == text.npos || text.find_first_of("eE") != text.npos || text.size() < 2 ||
        text.size() - 1 > Type::kMaxPrecision) {
      return TypeId::kDouble;
    }
    return Type::Decimal(static_cast<int>(text.size() - 1),
                         static_cast<int>(text.size() - 1 - point));
  }

  const ValueFormat format_;
  const bool keeps_text_;
  const bool prefers_decimal_;
  const bool infers_timestamps_;
  int64_t fields_ = 0;
};

// Nothing for what is to be left out.
std::optional<Type> Finish(const Type& type, const Options& options) {
  if (type.is(TypeId::kStruct)) {
    Schema fields = FinishJsonFields(type.children(), options);
    return fields.empty() ? std::nullopt : std::optional(Type::Struct(std::move(fields)));
  }
  if (type.is(TypeId::kArray)) {
    const std::optional<Type> element = Finish(type.children()[0].type, options);
    return element ? std::optional(Type::Array(*element)) : std::nullopt;
  }
  if (!type.is(TypeId::kNull)) return type;
  return options.Flag("dropFieldIfAllNull") ? std::nullopt : std::optional<Type>(TypeId::kString);
}

}  // namespace

Schema InferJson(const ScanSpec& spec, const FilePiece& piece) {
  const ParseMode mode = ParseModeOf(spec.options);
  JsonInference inference(spec.options);
  JsonRecords records(spec.options, spec.files[piece.file].info, piece.begin, piece.end);
  Shape row;
  while (records.Next()) {
    if (records.object() != nullptr) {
      inference.Add(*records.object(), row);
    } else if (mode == ParseMode::kFailFast) {
      ThrowMalformed(records.input(), records.text(), records.error());
    } else if (mode != ParseMode::kDropMalformed) {
      row.Child(CorruptColumnName(spec.options)).Add(TypeId::kString);
    }
    if (inference.fields() > kMaxInferredFields) {
      records.input().Fail(records.text().data(),
                           "The records have more than 100,000 names. Give a schema with a map.");
    }
  }
  return row.Fields();
}

void MergeJsonFields(const Schema& more, Schema& fields) {
  Shape merged;
  merged.Add(Type::Struct(fields));
  merged.Add(Type::Struct(more));
  fields = merged.Fields();
}

Schema FinishJsonFields(const Schema& fields, const Options& options) {
  Schema finished;
  for (const Field& field : fields) {
    if (std::optional<Type> type = Finish(field.type, options))
      finished.push_back({field.name, *type});
  }
  return finished;
}

Type InferJsonType(const JsonNode& value, const Options& options) {
  Shape shape;
  JsonInference(options).Add(value, shape);
  const Type type = shape.ToType();
  const Type empty = Type::Struct({});
  const Type otherwise = type.is(TypeId::kArray)    ? Type::Array(empty)
                         : type.is(TypeId::kStruct) ? empty
                                                    : TypeId::kString;
  return Finish(type, options).value_or(otherwise);
}

}  // namespace minispark::sql
