// Spark's settings that minispark does not declare, but that programs set or read.
#pragma once

#include <optional>
#include <string_view>

namespace minispark {

struct SparkSetting {
  // Empty if we know none.
  std::string_view fallback;
  // It would change results, so no other value is allowed. The rest only tune Spark or the client.
  bool is_fixed = false;
};

std::optional<SparkSetting> FindSparkSetting(std::string_view key);

}  // namespace minispark
