#include "executor/sql/formats/xml/document.h"

#include "common/columnar/sql_error.h"
#include "executor/sql/functions/text_conversion.h"

namespace minispark::sql {
namespace {

struct DepthCheck : pugi::xml_tree_walker {
  bool for_each(pugi::xml_node& /*node*/) override { return depth() <= XmlParser::kMaxDepth; }
};

struct Appender : pugi::xml_writer {
  explicit Appender(std::string& text) : out(text) {}
  void write(const void* data, size_t size) override {
    out.append(static_cast<const char*>(data), size);
  }

  std::string& out;
};

bool IsElement(pugi::xml_node node) { return node.type() == pugi::node_element; }

}  // namespace

std::string RequiredRowTag(const Options& options) {
  std::string tag = options.Get("rowTag");
  if (!tag.empty()) return tag;
  throw SqlError("XML_ROW_TAG_MISSING",
                 "XML files need the option `rowTag`: the name of the elements that are rows.");
}

void AppendXml(pugi::xml_node node, const char* indent, unsigned flags, unsigned depth,
               std::string& out) {
  Appender appender(out);
  node.print(appender, indent, flags, pugi::encoding_utf8, depth);
}

XmlParser::XmlParser(const Options& options)
    : names_(options),
      null_value_(options.Find("nullValue")),
      has_attributes_(!options.Flag("excludeAttribute")),
      trims_(options.Flag("ignoreSurroundingSpaces", true)),
      drops_namespaces_(options.Flag("ignoreNamespace")) {}

pugi::xml_node XmlParser::Parse(std::string_view text) {
  const pugi::xml_parse_result parsed = document_.load_buffer(
      text.data(), text.size(), pugi::parse_default | pugi::parse_ws_pcdata_single,
      pugi::encoding_utf8);
  DepthCheck check;
  if (parsed && document_.traverse(check)) return document_.document_element();
  error_ = parsed ? "It is nested more than 100 deep." : parsed.description() + std::string(".");
  return {};
}

std::string XmlParser::NameOf(std::string_view name) const {
  return std::string(drops_namespaces_ ? name.substr(name.find(':') + 1) : name);
}

std::string_view XmlParser::Trimmed(std::string_view text) const {
  return trims_ ? TrimBlanks(text) : text;
}

std::vector<XmlPart> XmlParser::PartsOf(pugi::xml_node element) const {
  std::vector<XmlPart> parts;
  for (const pugi::xml_attribute attribute : element.attributes()) {
    if (!has_attributes_) break;
    parts.push_back({names_.attribute_prefix + NameOf(attribute.name()), {}, attribute.value()});
  }
  for (const pugi::xml_node child : element.children()) {
    if (IsElement(child)) {
      parts.push_back({NameOf(child.name()), child});
    } else if (!TrimBlanks(child.value()).empty()) {
      parts.push_back({names_.value_tag, {}, child.value()});
    }
  }
  return parts;
}

std::string_view XmlParser::TextOf(const XmlPart& part) {
  if (!part.element) return Trimmed(part.text);
  const bool is_markup = !part.element.find_child(IsElement).empty();
  text_.clear();
  for (const pugi::xml_node child : part.element.children()) {
    is_markup ? AppendXml(child, "", pugi::format_raw, 0, text_) : void(text_ += child.value());
  }
  return Trimmed(text_);
}

}  // namespace minispark::sql
