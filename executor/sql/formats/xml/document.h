// XML as Spark maps it to values: an element is a struct of its attributes, its text and its child
// elements, or just its text if it has neither of the others.
#pragma once

#include <pugixml.hpp>
#include <vector>

#include "executor/sql/formats/options.h"

namespace minispark::sql {

// Files need the option `rowTag`. Throws if it is missing.
std::string RequiredRowTag(const Options& options);

// The arguments are those of `pugi::xml_node::print`.
void AppendXml(pugi::xml_node node, const char* indent, unsigned flags, unsigned depth,
               std::string& out);

struct XmlNames {
  explicit XmlNames(const Options& options)
      : attribute_prefix(options.Get("attributePrefix", "_")),
        value_tag(options.Get("valueTag", "_VALUE")) {}

  const std::string attribute_prefix;
  // The field for an element's own text.
  const std::string value_tag;
};

// What a field is read from: an element, or else a text.
struct XmlPart {
  std::string name;
  pugi::xml_node element;
  std::string_view text;
};

// Entities that a document declares are not expanded, and nothing outside it is read.
class XmlParser {
 public:
  static constexpr int kMaxDepth = 100;

  explicit XmlParser(const Options& options);

  // Its root, which is valid until the next call. Empty if the text is not well formed.
  pugi::xml_node Parse(std::string_view text);
  // A sentence.
  const std::string& error() const { return error_; }

  // In their order. Blank texts do not count.
  std::vector<XmlPart> PartsOf(pugi::xml_node element) const;
  // Of an element with others in it, all that is between its tags. Valid until the next call.
  std::string_view TextOf(const XmlPart& part);
  bool IsNull(std::string_view text) const { return text == null_value_; }
  const XmlNames& names() const { return names_; }

 private:
  std::string NameOf(std::string_view name) const;
  std::string_view Trimmed(std::string_view text) const;

  const XmlNames names_;
  const std::optional<std::string> null_value_;
  const bool has_attributes_;
  const bool trims_;
  const bool drops_namespaces_;
  pugi::xml_document document_;
  std::string error_;
  std::string text_;
};

}  // namespace minispark::sql
