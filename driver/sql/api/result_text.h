// A query's rows as text.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "common/columnar/vector.h"

namespace minispark::sql {

struct Result {
  int64_t rows() const;

  Schema schema;
  std::vector<Batch> batches;
  std::string time_zone;
};

// In the layout of Spark's `show`, with at most `rows` rows. Unless `truncate` is 0, values are cut
// to that many characters and stand on the right.
std::string FormatTable(const Result& result, int64_t rows, int truncate);
// The same with a line for each value, and as a table for a notebook.
std::string FormatRecords(const Result& result, int64_t rows, int truncate);
std::string FormatHtml(const Result& result, int64_t rows, int truncate);

// Each calls `print` with one record at a time, which ends in a line feed.
using PrintRecord = std::function<void(const std::string&)>;
// After a header. NULL is nothing, and an empty text is "".
void FormatCsv(const Result& result, const PrintRecord& print);
// An object on each line.
void FormatJson(const Result& result, const PrintRecord& print);

// With escapes for all that could steer a terminal: control characters other than line feeds and
// tabs, and bytes that are not UTF-8.
std::string Printable(std::string_view text);

}  // namespace minispark::sql
