#pragma once

#include <string>

namespace minispark {

// A setting's value as logs may hold it: hidden if the key or the value speaks of a secret, or if
// the value has a URL with a user's name or password.
std::string Redacted(const std::string& key, const std::string& value);

}  // namespace minispark
