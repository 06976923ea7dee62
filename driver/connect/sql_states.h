#pragma once

#include <string>
#include <string_view>

namespace minispark::connect {

// Spark's SQLSTATE for a condition without its subclass. Empty for one that Spark lacks.
std::string SqlStateOf(std::string_view condition);

}  // namespace minispark::connect
