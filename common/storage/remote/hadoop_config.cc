#include "common/storage/remote/hadoop_config.h"

#include <absl/strings/str_format.h>

#include <pugixml.hpp>

namespace minispark::remote {

absl::StatusOr<HadoopConfig> HadoopConfig::Load(const StorageSettings& settings) {
  HadoopConfig config;
  config.settings_.environment = settings.environment;
  std::map<std::string, std::string>& properties = config.settings_.properties;
  for (const char* file : {"core-site.xml", "hdfs-site.xml"}) {
    const std::string text = config.Variable(file);
    if (text.empty()) continue;
    pugi::xml_document document;
    if (const pugi::xml_parse_result parsed =
            document.load_string(text.c_str(), pugi::parse_default | pugi::parse_trim_pcdata);
        !parsed) {
      return absl::InvalidArgumentError(
          absl::StrFormat("%s in HADOOP_CONF_DIR is damaged at byte %d: %s.", file, parsed.offset,
                          parsed.description()));
    }
    const pugi::xml_node all = document.child("configuration");
    if (!all.child("xi:include").empty()) {
      return absl::UnimplementedError(absl::StrFormat(
          "%s in HADOOP_CONF_DIR has an xi:include, which is not supported.", file));
    }
    for (const pugi::xml_node property : all.children("property")) {
      properties[property.child_value("name")] = property.child_value("value");
    }
  }
  for (const auto& [name, value] : settings.properties) properties[name] = value;
  return config;
}

std::string HadoopConfig::Get(const std::string& name, const std::string& otherwise) const {
  // As in Hadoop.
  constexpr int kMostSubstitutions = 20;
  const auto found = properties().find(name);
  if (found == properties().end() || found->second.empty()) return otherwise;
  std::string value = found->second;
  for (int i = 0; i < kMostSubstitutions; ++i) {
    const size_t open = value.find("${");
    const size_t close = value.find('}', open);
    if (close == std::string::npos) break;
    const auto other = properties().find(value.substr(open + 2, close - open - 2));
    if (other == properties().end()) break;
    value.replace(open, close - open + 1, other->second);
  }
  return value;
}

std::string HadoopConfig::Variable(const std::string& name, const std::string& otherwise) const {
  const auto found = settings_.environment.find(name);
  return found == settings_.environment.end() || found->second.empty() ? otherwise : found->second;
}

}  // namespace minispark::remote
