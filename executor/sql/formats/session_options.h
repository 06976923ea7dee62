#pragma once

#include "executor/sql/formats/scan_spec.h"

namespace minispark {
class Config;
}

namespace minispark::sql {

// `given`, with the session's time zone and its other settings where it is silent. Throws for an
// option of Spark's that would change the result and that minispark lacks.
Options SessionOptions(Format format, Options given, const Config& config);
// Changes whenever a setting does that `SessionOptions` looks at.
std::string SettingsOfReading(const Config& config);

}  // namespace minispark::sql
