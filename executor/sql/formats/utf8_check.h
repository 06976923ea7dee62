#pragma once

#include <string_view>

namespace minispark::sql {

// For long texts. Arrow's and ICU's checks take one character at a time once they meet one that is
// not ASCII.
bool IsUtf8(std::string_view text);

}  // namespace minispark::sql
