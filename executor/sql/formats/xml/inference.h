#pragma once

#include "executor/sql/formats/value_format.h"
#include "executor/sql/formats/xml/document.h"

namespace minispark::sql {

// Finds the fields of records. They are sorted by name, and void is the type of what has no value.
class XmlInference {
 public:
  explicit XmlInference(const Options& options)
      : parser_(options), format_(options), infers_types_(options.Flag("inferSchema", true)) {}

  // Nothing if it is not well formed.
  std::optional<Schema> FieldsOf(std::string_view record);
  const std::string& error() const { return parser_.error(); }

  void Merge(const Schema& more, Schema& fields) const;

 private:
  Schema FieldsOf(const std::vector<XmlPart>& parts);
  Type TypeOf(const XmlPart& part);
  Type Merged(const Type& a, const Type& b) const;
  // With `repeats`, a second field of one name makes an array.
  void Add(const Field& field, bool repeats, Schema& fields) const;

  XmlParser parser_;
  const ValueFormat format_;
  const bool infers_types_;
};

}  // namespace minispark::sql
