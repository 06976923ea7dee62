// Folders named `column=value`, as Hive and Spark write them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "executor/sql/formats/value_format.h"

namespace minispark::sql {

struct PartitionFolder {
  std::string name;
  // Nothing for NULL, as which the empty text is written too.
  std::optional<std::string> value;
};

// With a slash at its end.
std::string FormatPartitionFolder(const PartitionFolder& folder);
// The run of such folders with which `path` ends.
std::vector<PartitionFolder> ParsePartitionPath(std::string_view path);

// As Java escapes the path of a URI.
std::string EscapeForUri(std::string_view path);
// Gives each %XX as its byte.
std::string UnescapeUri(std::string_view text);

// Of a table's options, only the time zone applies to its folders.
ValueFormat PartitionValueFormat(const Options& options);

}  // namespace minispark::sql
