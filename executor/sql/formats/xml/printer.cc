#include "executor/sql/formats/xml/printer.h"

#include <absl/strings/ascii.h>

#include <algorithm>

#include "common/columnar/sql_error.h"

namespace minispark::sql {

XmlPrinter::XmlPrinter(const Options& options)
    : names_(options),
      format_(ValueFormat::ForWriting(options)),
      row_tag_(options.Get("rowTag", "ROW")),
      item_tag_(options.Get("arrayElementName", "item")),
      indent_(std::clamp<int64_t>(options.Number("indent", 4), 0, 100), ' '),
      null_value_(options.Find("nullValue")),
      checks_names_(options.Flag("validateName", true)) {}

void XmlPrinter::PrintRow(const Schema& fields, const Vector* columns, int row, unsigned depth,
                          std::string& out) {
  document_.reset();
  const pugi::xml_node root = document_.append_child(Checked(row_tag_));
  for (size_t i = 0; i < fields.size(); ++i) {
    AddMember(fields[i].name, columns[i], fields[i].type, row, root);
  }
  const size_t start = out.size();
  AppendXml(root, indent_.c_str(), indent_.empty() ? pugi::format_raw : pugi::format_indent, depth,
            out);
  // pugixml ends an empty element with " />". A text's own ">" is escaped.
  size_t kept = start;
  for (size_t i = start; i < out.size(); ++i) {
    if (out[i] != ' ' || out.compare(i, 3, " />") != 0) out[kept++] = out[i];
  }
  out.resize(kept - (out[kept - 1] == '\n' ? 1 : 0));
}

const char* XmlPrinter::Checked(const std::string& name) const {
  const auto may_start = [](char c) {
    return absl::ascii_isalpha(c) || c == '_' || c == ':' || (c & 0x80) != 0;
  };
  const auto may_follow = [&](char c) {
    return may_start(c) || absl::ascii_isdigit(c) || c == '-' || c == '.';
  };
  if (checks_names_ && (!may_start(name[0]) || !std::ranges::all_of(name, may_follow))) {
    throw SqlError(
        "INVALID_XML_NAME",
        "'" + name + "' cannot be a name in XML. Rename it, or set `validateName` to false.");
  }
  return name.c_str();
}

const char* XmlPrinter::TextOf(const Vector& values, int row) {
  if (values.IsNull(row)) return null_value_->c_str();
  if (values.type().is_nested())
    ThrowUnsupported("a nested value as an attribute or a text in XML");
  text_.clear();
  format_.Print(values, row, text_);
  if (text_.find('\0') != std::string::npos) ThrowUnsupported("a zero byte in XML");
  return text_.c_str();
}

void XmlPrinter::AddMember(const std::string& name, const Vector& values, const Type& type, int row,
                           pugi::xml_node parent) {
  if (values.IsNull(row) && !null_value_) return;
  const std::string& prefix = names_.attribute_prefix;
  if (type.is(TypeId::kArray) && !values.IsNull(row)) {
    const Range range = values.At<Range>(row);
    for (uint32_t i = 0; i < range.size; ++i) {
      AddElement(name, values.child(0), type.children()[0].type, range.offset + i, parent);
    }
  } else if (name != names_.value_tag && !prefix.empty() && name.starts_with(prefix)) {
    parent.append_attribute(Checked(name.substr(prefix.size()))) = TextOf(values, row);
  } else {
    AddElement(name, values, type, row, parent);
  }
}

void XmlPrinter::AddElement(const std::string& name, const Vector& values, const Type& type,
                            int row, pugi::xml_node parent) {
  if (values.IsNull(row) && !null_value_) return;
  pugi::xml_node element = name == names_.value_tag ? parent : parent.append_child(Checked(name));
  const Schema& children = type.children();
  if (values.IsNull(row) || !type.is_nested()) {
    element.append_child(pugi::node_pcdata).set_value(TextOf(values, row));
  } else if (type.is(TypeId::kStruct)) {
    for (size_t i = 0; i < children.size(); ++i) {
      AddMember(children[i].name, values.child(i), children[i].type, values.EntryOf(row), element);
    }
  } else if (type.is(TypeId::kArray)) {
    AddMember(item_tag_, values, type, row, element);
  } else {
    const Range range = values.At<Range>(row);
    for (uint32_t item = range.offset; item < range.offset + range.size; ++item) {
      AddMember(TextOf(values.child(0), item), values.child(1), children[1].type, item, element);
    }
  }
}

}  // namespace minispark::sql
