#pragma once

#include "executor/sql/formats/value_format.h"
#include "executor/sql/formats/xml/document.h"

namespace minispark::sql {

// Parses records of XML, and appends their values to vectors. What does not fit is NULL.
class XmlConverter {
 public:
  explicit XmlConverter(const Options& options) : parser_(options), format_(options) {}

  // Both must outlive this.
  void AddColumn(const Field& field, VectorBuilder& builder) {
    columns_.emplace_back(&field, &builder);
  }
  // Gives a sentence on why the record is malformed, or else nothing.
  std::string AppendRow(std::string_view record);

 private:
  void AppendField(const std::vector<XmlPart>& parts, const std::string& name, VectorBuilder& out);
  void Append(const XmlPart& part, VectorBuilder& out);
  void AppendNested(const std::vector<XmlPart>& parts, VectorBuilder& out);

  XmlParser parser_;
  const ValueFormat format_;
  std::vector<std::pair<const Field*, VectorBuilder*>> columns_;
  std::string misfit_;
};

}  // namespace minispark::sql
