#pragma once

#include "executor/sql/formats/value_format.h"

namespace minispark::sql {

// Appends values as JSON. Names come from the types that it is given, not from the vectors.
class JsonPrinter {
 public:
  explicit JsonPrinter(const Options& options);

  void PrintObject(const Schema& fields, const Vector* columns, int row, std::string& out);
  void Print(const Vector& values, const Type& type, int row, std::string& out);

 private:
  void PrintString(std::string_view text, std::string& out) const;
  void PrintKey(std::string_view key, std::string& out) const;
  void EndObject(std::string& out);
  void PrintArray(const Vector& values, const Type& type, Range range, std::string& out);
  void PrintMap(const Vector& values, const Type& type, Range range, std::string& out);
  const std::string& TextOf(const Vector& values, int row);

  const ValueFormat format_;
  const bool omits_nulls_;
  const bool is_pretty_;
  const bool escapes_non_ascii_;
  // Of objects that are open.
  size_t depth_ = 0;
  std::string text_;
};

}  // namespace minispark::sql
