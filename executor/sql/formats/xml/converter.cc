#include "executor/sql/formats/xml/converter.h"

#include <algorithm>

#include "executor/sql/formats/record_reader.h"

namespace minispark::sql {

std::string XmlConverter::AppendRow(std::string_view record) {
  const pugi::xml_node root = parser_.Parse(record);
  if (!root) misfit_ = "The record " + Excerpt(record) + " is malformed. " + parser_.error();
  const std::vector<XmlPart> parts = parser_.PartsOf(root);
  for (const auto& [field, builder] : columns_) AppendField(parts, field->name, *builder);
  return std::exchange(misfit_, {});
}

// An array takes all parts of its name, and anything else the last.
void XmlConverter::AppendField(const std::vector<XmlPart>& parts, const std::string& name,
                               VectorBuilder& out) {
  const auto last = std::ranges::find(parts.rbegin(), parts.rend(), name, &XmlPart::name);
  if (last == parts.rend()) return out.AppendNull();
  if (!out.type().is(TypeId::kArray)) return Append(*last, out);
  for (const XmlPart& part : parts) {
    if (part.name == name) Append(part, out.child(0));
  }
  out.EndNested();
}

void XmlConverter::AppendNested(const std::vector<XmlPart>& parts, VectorBuilder& out) {
  const Type& type = out.type();
  if (type.is(TypeId::kArray)) {
    for (const XmlPart& part : parts) Append(part, out.child(0));
  } else if (type.is(TypeId::kStruct)) {
    for (size_t i = 0; i < type.children().size(); ++i) {
      AppendField(parts, type.children()[i].name, out.child(i));
    }
  } else {
    for (const XmlPart& part : parts) {
      if (&*std::ranges::find(parts, part.name, &XmlPart::name) != &part) continue;
      if (format_.Parse(part.name, out.child(0))) {
        AppendField(parts, part.name, out.child(1));
      } else {
        misfit_ = "The key " + Excerpt(part.name) + " does not fit " + type.ToString() + ".";
      }
    }
  }
  out.EndNested();
}

void XmlConverter::Append(const XmlPart& part, VectorBuilder& out) {
  const Type& type = out.type();
  if (type.is_nested() && part.element) return AppendNested(parser_.PartsOf(part.element), out);
  const std::string_view text = parser_.TextOf(part);
  const bool is_null = parser_.IsNull(text) || (text.empty() && !type.is(TypeId::kString));
  if (!is_null && format_.Parse(text, out)) return;
  out.AppendNull();
  if (is_null || !misfit_.empty()) return;
  misfit_ =
      Excerpt(text) + " in `" + part.name + "` is not a value of type " + type.ToString() + ".";
}

}  // namespace minispark::sql
