#pragma once

#include "executor/sql/formats/value_format.h"
#include "executor/sql/formats/xml/document.h"

namespace minispark::sql {

// Appends rows as elements. Names come from the types that it is given, not from the vectors.
class XmlPrinter {
 public:
  explicit XmlPrinter(const Options& options);

  // It is indented `depth` times, and has no line end.
  void PrintRow(const Schema& fields, const Vector* columns, int row, unsigned depth,
                std::string& out);

 private:
  // As an attribute, the text or child elements, by its name.
  void AddMember(const std::string& name, const Vector& values, const Type& type, int row,
                 pugi::xml_node parent);
  void AddElement(const std::string& name, const Vector& values, const Type& type, int row,
                  pugi::xml_node parent);
  const char* TextOf(const Vector& values, int row);
  const char* Checked(const std::string& name) const;

  const XmlNames names_;
  const ValueFormat format_;
  const std::string row_tag_;
  const std::string item_tag_;
  const std::string indent_;
  const std::optional<std::string> null_value_;
  const bool checks_names_;
  pugi::xml_document document_;
  std::string text_;
};

}  // namespace minispark::sql
