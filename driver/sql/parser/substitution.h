#pragma once

#include <functional>
#include <string>

namespace minispark::sql {

// Replaces each `${key}`, also within quotes and within the values, as Spark does before it parses.
// The key may follow `spark:`, `sparkconf:`, `hivevar:` or `hiveconf:`. Throws for `env:` and
// `system:`, which would show the server's surroundings to its clients.
std::string Substitute(const std::string& text,
                       const std::function<std::string(const std::string& key)>& value_of);

}  // namespace minispark::sql
