#pragma once

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "common/settings.h"

namespace minispark {

// The settings of one application. Values are checked as they are set, so reads cannot fail.
class Config {
 public:
  // The settings that `minispark submit` left in the environment.
  static absl::StatusOr<Config> TakeFromEnvironment();
  // The name and value of the variable that carries them.
  std::pair<std::string, std::string> AsVariable() const;

  // A key under "spark." must be a declared setting. Any other key is the user's own.
  absl::Status Set(const std::string& key, const std::string& value);
  absl::Status Set(const Setting& setting, const std::string& value);
  // From "KEY=VALUE".
  absl::Status SetAssignment(const std::string& assignment);

  // Each gives the setting's fallback if it was not set; failing that, `otherwise`.
  std::string Text(const Setting& setting) const;
  int64_t Number(const Setting& setting, int64_t otherwise = 0) const;
  bool Flag(const Setting& setting, bool otherwise = false) const;
  absl::Duration Duration(const Setting& setting) const;

  const std::map<std::string, std::string>& values() const { return values_; }

 private:
  std::map<std::string, std::string> values_;
};

// The text of docs/settings.md.
std::string SettingsPage();

}  // namespace minispark
