#include "executor/sql/formats/xml/inference.h"

#include <algorithm>

namespace minispark::sql {

std::optional<Schema> XmlInference::FieldsOf(std::string_view record) {
  const pugi::xml_node root = parser_.Parse(record);
  return root ? std::optional(FieldsOf(parser_.PartsOf(root))) : std::nullopt;
}

Schema XmlInference::FieldsOf(const std::vector<XmlPart>& parts) {
  Schema fields;
  for (const XmlPart& part : parts) Add({part.name, TypeOf(part)}, /*repeats=*/true, fields);
  return fields;
}

Type XmlInference::TypeOf(const XmlPart& part) {
  const std::vector<XmlPart> parts = parser_.PartsOf(part.element);
  const auto is_text = [&](const XmlPart& each) { return each.name == parser_.names().value_tag; };
  if (!std::ranges::all_of(parts, is_text)) return Type::Struct(FieldsOf(parts));
  const std::string_view text = parser_.TextOf(part);
  if (text.empty() || parser_.IsNull(text)) return TypeId::kNull;
  const Type type = infers_types_ ? format_.Infer(text) : TypeId::kString;
  return type.is(TypeId::kInt) ? TypeId::kLong : type;
}

Type XmlInference::Merged(const Type& a, const Type& b) const {
  if (a == b || b.is(TypeId::kNull)) return a;
  if (a.is(TypeId::kNull)) return b;
  if (!a.is_nested() && !b.is_nested()) return WiderType(a, b);
  if (a.is(TypeId::kArray) || b.is(TypeId::kArray)) {
    const auto element = [](const Type& type) {
      return type.is(TypeId::kArray) ? type.children()[0].type : type;
    };
    return Type::Array(Merged(element(a), element(b)));
  }
  const auto fields_of = [&](const Type& type) {
    return type.is_nested() ? type.children() : Schema{{parser_.names().value_tag, type}};
  };
  Schema fields = fields_of(a);
  Merge(fields_of(b), fields);
  return Type::Struct(std::move(fields));
}

void XmlInference::Add(const Field& field, bool repeats, Schema& fields) const {
  const auto place = std::ranges::lower_bound(fields, field.name, {}, &Field::name);
  if (place == fields.end() || place->name != field.name) {
    fields.insert(place, field);
  } else {
    place->type = Merged(place->type, repeats ? Type::Array(field.type) : field.type);
  }
}

void XmlInference::Merge(const Schema& more, Schema& fields) const {
  for (const Field& field : more) Add(field, /*repeats=*/false, fields);
}

}  // namespace minispark::sql
