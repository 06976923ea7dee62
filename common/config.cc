#include "common/config.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <cstdlib>

#include "common/spark_settings.h"
#include "common/status.h"
#include "common/storage/plugin_loader.h"
#include "common/units.h"

namespace minispark {
namespace {

constexpr const char* kEnvironmentVariable = "MINISPARK_CONF";

std::optional<int64_t> ParseMillis(const std::string& text) {
  if (int32_t seconds = 0; absl::SimpleAtoi(text, &seconds)) return int64_t{seconds} * 1000;
  // Abseil knows no days.
  const bool days = text.ends_with('d') && text.find_first_of("dhms") == text.size() - 1;
  absl::Duration duration;
  if (!absl::ParseDuration(absl::StrReplaceAll(text, {{"min", "m"}, {"d", days ? "h" : "d"}}),
                           &duration)) {
    return std::nullopt;
  }
  if (days) duration *= 24;
  if (duration > absl::Hours(24 * 365)) return std::nullopt;
  return absl::ToInt64Milliseconds(duration);
}

std::optional<int64_t> ParseNumber(const Setting& setting, const std::string& text) {
  using enum Setting::Kind;
  switch (setting.kind) {
    case kBool:
      if (bool flag = false; absl::SimpleAtob(text, &flag)) return flag;
      return std::nullopt;
    case kCount:
      if (int32_t count = 0; absl::SimpleAtoi(text, &count)) return count;
      return std::nullopt;
    case kBytes:
      return text == "-1" ? -1 : ParseBytes(text);
    case kMebibytes:
      return ParseBytes(text, kMiB);
    case kDuration:
      return ParseMillis(text);
    case kText:
      break;
  }
  return std::nullopt;
}

std::string Expectation(const Setting& setting) {
  using enum Setting::Kind;
  switch (setting.kind) {
    case kBool:
      return "true or false";
    case kCount:
      return absl::StrFormat("a whole number of at least %d", setting.minimum);
    case kDuration:
      return absl::StrFormat("a time such as 30s or 2min, of at least %d ms", setting.minimum);
    default:
      return absl::StrFormat("a size such as 512m or 4g, of at least %s",
                             FormatBytes(setting.minimum));
  }
}

}  // namespace

absl::StatusOr<Config> Config::TakeFromEnvironment() {
  Config config;
  if (const char* text = std::getenv(kEnvironmentVariable)) {
    for (const auto line : absl::StrSplit(text, '\n', absl::SkipEmpty())) {
      MS_RETURN_IF_ERROR(config.SetAssignment(std::string(line)));
    }
    unsetenv(kEnvironmentVariable);
  }
  return config;
}

std::pair<std::string, std::string> Config::AsVariable() const {
  return {kEnvironmentVariable, absl::StrJoin(values_, "\n", absl::PairFormatter("="))};
}

absl::Status Config::Set(const std::string& key, const std::string& value) {
  if (key.empty() || (key + value).find('\n') != std::string::npos) {
    return absl::InvalidArgumentError(
        absl::StrFormat("Setting '%s' needs a name and must fit on one line.", key));
  }
  const std::vector<std::string> supported = SupportedValues(key);
  const auto is_it = [&](const std::string& word) { return absl::EqualsIgnoreCase(value, word); };
  if (!supported.empty() && std::ranges::none_of(supported, is_it)) {
    return absl::UnimplementedError(
        absl::StrFormat("minispark supports %s only as %s, not as '%s'.", key,
                        absl::StrJoin(supported, " or "), value));
  }
  const Setting* found = FindDeclaredSetting(key);
  if (found == nullptr) {
    if (!FindSparkSetting(key) && !IsStorageKey(key) && key.starts_with("spark.")) {
      return absl::InvalidArgumentError(absl::StrFormat(
          "Setting '%s' is not supported. 'minispark settings' lists those that are.", key));
    }
  } else if (const Setting& setting = *found; setting.kind != Setting::Kind::kText) {
    const std::optional<int64_t> number = ParseNumber(setting, value);
    if (!number || (setting.kind != Setting::Kind::kBool && *number < setting.minimum)) {
      return absl::InvalidArgumentError(
          absl::StrFormat("%s must be %s, not '%s'.", key, Expectation(setting), value));
    }
  }
  values_[key] = value;
  return absl::OkStatus();
}

absl::Status Config::Set(const Setting& setting, const std::string& value) {
  return Set(std::string(setting.name), value);
}

absl::Status Config::SetAssignment(const std::string& assignment) {
  const size_t equals = assignment.find('=');
  if (equals == std::string::npos) {
    return absl::InvalidArgumentError(
        absl::StrFormat("A setting has the form KEY=VALUE, not '%s'.", assignment));
  }
  return Set(assignment.substr(0, equals), assignment.substr(equals + 1));
}

std::string Config::Text(const Setting& setting) const {
  const auto found = values_.find(std::string(setting.name));
  return found == values_.end() ? std::string(setting.fallback) : found->second;
}

int64_t Config::Number(const Setting& setting, int64_t otherwise) const {
  return ParseNumber(setting, Text(setting)).value_or(otherwise);
}

bool Config::Flag(const Setting& setting, bool otherwise) const {
  return Number(setting, otherwise) != 0;
}

absl::Duration Config::Duration(const Setting& setting) const {
  return absl::Milliseconds(Number(setting));
}

std::string SettingsPage() {
  std::string page =
      "# Settings\n\n"
      "Pass them with `minispark submit --conf KEY=VALUE`. An unknown key under `spark.` is an "
      "error,\nbut for those that only tune the JVM or Spark SQL. Any other key is your own: read "
      "it "
      "with\n`sc.Conf(key)`. `minispark settings` prints this page.\n\n"
      "| Setting | Default | Meaning |\n| --- | --- | --- |\n";
  for (const Setting* setting : DeclaredSettings()) {
    absl::StrAppendFormat(&page, "| `%s` | %s | %s |\n", setting->name, setting->fallback,
                          setting->help);
  }
  return page;
}

}  // namespace minispark
