#pragma once

#include <absl/status/statusor.h>

#include <map>
#include <string>

#include "common/storage/plugin.h"

namespace minispark::remote {

// The properties of core-site.xml and hdfs-site.xml, with the application's settings on top.
class HadoopConfig {
 public:
  static absl::StatusOr<HadoopConfig> Load(const StorageSettings& settings);

  // With `${other.property}` filled in. `otherwise` if it is unset or empty.
  std::string Get(const std::string& name, const std::string& otherwise = "") const;
  // A variable of the driver's environment.
  std::string Variable(const std::string& name, const std::string& otherwise = "") const;

  const std::map<std::string, std::string>& properties() const { return settings_.properties; }

 private:
  StorageSettings settings_;
};

// A plug-in's `open`.
template <class Kind>
absl::StatusOr<std::unique_ptr<FileSystem>> OpenWithConfig(const StorageSettings& settings) {
  absl::StatusOr<HadoopConfig> config = HadoopConfig::Load(settings);
  if (!config.ok()) return config.status();
  return std::make_unique<Kind>(*std::move(config));
}

}  // namespace minispark::remote
