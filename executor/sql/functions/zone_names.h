#pragma once

#include <optional>
#include <string_view>

#include "executor/sql/functions/text_conversion.h"

namespace minispark::sql {

// What an abbreviation such as "PDT" means under the pattern letter `z`. To Java it is a region,
// whatever the season; under the legacy policy it is a fixed offset.
std::optional<TimeZone> ZoneOfAbbreviation(std::string_view name, bool is_legacy);

}  // namespace minispark::sql
