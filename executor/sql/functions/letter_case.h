#pragma once

#include <string>
#include <string_view>

namespace minispark::sql {

// Sets `out` to the text in upper or lower case, by Unicode's rules for no language in particular.
// A broken character becomes U+FFFD. Three bytes after the text may be read.
void PutInCase(std::string_view text, bool upper, std::string& out);

}  // namespace minispark::sql
