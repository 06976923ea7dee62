#pragma once

#include <optional>
#include <string_view>

namespace minispark::ui {

// A file that is built into the binary. Those of deploy/ui/web are named as in a URL: "/main.js".
std::optional<std::string_view> EmbeddedFile(std::string_view name);

}  // namespace minispark::ui
