// Under spark.sql.legacy.timeParserPolicy=LEGACY, datetime patterns are those of Java's
// SimpleDateFormat. A prefix tells DatetimePattern so. No other pattern can start with it.
#pragma once

#include <string>
#include <string_view>

namespace minispark {
class Config;
}

namespace minispark::sql {

inline constexpr std::string_view kLegacyPrefix = "legacy: ";

// That prefix, or nothing.
std::string PatternPrefix(const Config& config);

}  // namespace minispark::sql
