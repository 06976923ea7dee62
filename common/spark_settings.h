// Finds a setting by its name: one of ours, or one of Spark's that programs set or read.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace minispark {

struct Setting;

// Null if minispark declares none.
const Setting* FindDeclaredSetting(std::string_view key);
std::vector<const Setting*> DeclaredSettings();

struct SparkSetting {
  // Empty if we know none.
  std::string_view fallback;
  // It would change results, so no other value is allowed. The rest only tune Spark or the client.
  bool is_fixed = false;
};

std::optional<SparkSetting> FindSparkSetting(std::string_view key);

// In any case. Empty unless the setting takes only a few.
std::vector<std::string> SupportedValues(std::string_view key);

}  // namespace minispark
