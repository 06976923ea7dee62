#include "common/shipping.h"

#include <absl/strings/str_split.h>

#include <set>

#include "common/sha256.h"
#include "common/status.h"
#include "common/storage/plugin_loader.h"
#include "proto/cluster.pb.h"

namespace minispark {

namespace fs = std::filesystem;

absl::StatusOr<std::vector<fs::path>> FilesToShip(const Config& config) {
  std::vector<fs::path> files;
  std::set<fs::path> names;
  for (const auto part : absl::StrSplit(config.Text(settings::kFiles), ',', absl::SkipEmpty())) {
    const fs::path& path = files.emplace_back(fs::absolute(std::string(part)));
    MS_RETURN_IF_ERROR(File::OpenForRead(path).status());
    if (!fs::is_regular_file(path)) {
      return absl::InvalidArgumentError(
          absl::StrFormat("Cannot ship %s: it is not a file.", path.string()));
    }
    if (!names.insert(path.filename()).second) {
      return absl::InvalidArgumentError(
          absl::StrFormat("Two shipped files are named %s.", path.filename().string()));
    }
  }
  return files;
}

absl::Status DescribeJob(const std::string& binary, const Config& config,
                         const std::function<absl::StatusOr<uint64_t>(File)>& offer,
                         proto::AppDescription& description) {
  const auto ship = [&](const fs::path& path, proto::ShippedFile& shipped) -> absl::Status {
    MS_ASSIGN_OR_RETURN(File file, File::OpenForRead(path));
    MS_ASSIGN_OR_RETURN(*shipped.mutable_sha256(), Sha256Of(file));
    MS_ASSIGN_OR_RETURN(const uint64_t size, file.Size());
    MS_ASSIGN_OR_RETURN(const uint64_t blob, offer(std::move(file)));
    shipped.set_size(size);
    shipped.set_name(path.filename());
    shipped.set_blob(blob);
    return absl::OkStatus();
  };
  MS_ASSIGN_OR_RETURN(const std::vector<fs::path> files, FilesToShip(config));
  MS_RETURN_IF_ERROR(ship(binary, *description.mutable_binary()));
  for (const fs::path& path : files) MS_RETURN_IF_ERROR(ship(path, *description.add_files()));
  std::map<std::string, std::string> values = InheritedStorageSettings(config);
  values.insert(config.values().begin(), config.values().end());
  for (const auto& [key, value] : values) {
    proto::SettingValue& setting = *description.add_settings();
    setting.set_key(key);
    setting.set_value(value);
  }
  if (const int64_t overhead = config.Number(settings::kMemoryOverhead, -1); overhead >= 0) {
    description.set_memory_overhead(overhead);
  }
  return absl::OkStatus();
}

absl::StatusOr<Config> SettingsOf(const proto::AppDescription& description) {
  Config config;
  for (const proto::SettingValue& setting : description.settings()) {
    MS_RETURN_IF_ERROR(config.Set(setting.key(), setting.value()));
  }
  return config;
}

}  // namespace minispark
