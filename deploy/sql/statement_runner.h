#pragma once

#include <string>

#include "driver/sql/api/session.h"

namespace minispark::sql {

struct OutputFlags {
  // "table", "csv" or "json".
  std::string format = "table";
  bool timing = false;
};

// Stops at the first statement that fails. Its error starts with `source` and the line, unless
// `source` is empty.
void RunScript(const Session& session, const std::string& text, const std::string& source,
               const OutputFlags& flags);

}  // namespace minispark::sql
