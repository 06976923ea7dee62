#include "common/storage/plugin_loader.h"

#include <dlfcn.h>
#include <pwd.h>
#include <unistd.h>

#include <algorithm>
#include <mutex>

#include "common/config.h"
#include "common/file.h"
#include "common/host.h"
#include "common/installation.h"
#include "common/status.h"
#include "common/storage/plugin.h"
#include "common/storage/storage_settings.h"

namespace minispark {
namespace {

namespace fs = std::filesystem;

constexpr std::pair<std::string_view, const char*> kPlugins[] = {
    {"s3", "s3"}, {"s3a", "s3"}, {"hdfs", "hdfs"}, {"webhdfs", "hdfs"}, {"swebhdfs", "hdfs"}};

struct Loaded {
  std::mutex mutex;
  Config config;
  // Never freed, since callers keep the pointers.
  std::map<std::string, FileSystem*> by_plugin;
};

Loaded& LoadedFileSystems() {
  static auto* loaded = new Loaded;
  return *loaded;
}

// A job that is run directly may lie anywhere, and finds it by the path that it was linked with.
fs::path PluginPath(const std::string& plugin) {
  return fs::path(GetEnv(kLibraryFolderVariable).value_or("")) / ("libminispark_" + plugin + ".so");
}

// Empty if the account has no name.
std::string UserName() {
  passwd entry = {};
  passwd* found = nullptr;
  std::array<char, 4096> buffer = {};
  getpwuid_r(geteuid(), &entry, buffer.data(), buffer.size(), &found);
  return found != nullptr ? found->pw_name : "";
}

StorageSettings StorageSettingsOf(const Config& config) {
  std::map<std::string, std::string> all = InheritedStorageSettings(config);
  all.insert(config.values().begin(), config.values().end());
  StorageSettings chosen;
  for (const auto& [key, value] : all) {
    if (key.starts_with(settings::kHadoopPrefix)) {
      chosen.properties[key.substr(settings::kHadoopPrefix.size())] = value;
    } else if (key.starts_with("fs.s3a.")) {
      chosen.properties[key] = value;
    } else if (key.starts_with(settings::kInheritedPrefix)) {
      chosen.environment[key.substr(settings::kInheritedPrefix.size())] = value;
    }
  }
  return chosen;
}

absl::StatusOr<std::unique_ptr<FileSystem>> Load(const std::string& name, const Config& config) {
  const std::string path = PluginPath(name);
  void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  const auto* plugin = static_cast<const StoragePlugin*>(
      library != nullptr ? dlsym(library, "kMinisparkStoragePlugin") : nullptr);
  if (plugin == nullptr) {
    return absl::FailedPreconditionError(
        absl::StrFormat("Cannot load the plug-in for %s on %s: %s. Build or install it there.",
                        name, HostName(), dlerror()));
  }
  if (std::string_view(plugin->version) != MINISPARK_STORAGE_VERSION) {
    return absl::FailedPreconditionError(absl::StrFormat(
        "The plug-in %s on %s is of version %s, but the job was built with %s. Install the same "
        "minispark on every host, and build the job with it.",
        path, HostName(), plugin->version, MINISPARK_STORAGE_VERSION));
  }
  return plugin->open(StorageSettingsOf(config));
}

}  // namespace

void ConfigureStorage(const Config& config) {
  Loaded& loaded = LoadedFileSystems();
  const std::lock_guard lock(loaded.mutex);
  loaded.config = config;
  loaded.by_plugin.clear();
}

std::map<std::string, std::string> InheritedStorageSettings(const Config& config) {
  std::map<std::string, std::string> inherited;
  const auto key_of = [](const char* name) {
    return std::string(settings::kInheritedPrefix) + name;
  };
  // The variables of a group make sense only together.
  const std::vector<std::vector<const char*>> groups = {
      {"AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"},
      {"AWS_REGION", "AWS_DEFAULT_REGION"},
      {"AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL"}};
  const auto is_set = [&](const char* name) { return config.values().contains(key_of(name)); };
  const auto add = [&](const char* name, std::string value) {
    // A setting is one line.
    std::ranges::replace_if(value, [](char c) { return c == '\n' || c == '\r'; }, ' ');
    inherited[key_of(name)] = std::move(value);
  };
  for (const std::vector<const char*>& group : groups) {
    if (std::ranges::any_of(group, is_set)) continue;
    for (const char* name : group) {
      if (const std::optional<std::string> value = GetEnv(name)) add(name, *value);
    }
  }
  if (constexpr const char* kUser = "HADOOP_USER_NAME"; !is_set(kUser)) {
    add(kUser, GetEnv(kUser).value_or(UserName()));
  }
  const std::optional<std::string> folder = GetEnv("HADOOP_CONF_DIR");
  for (const char* name : {"core-site.xml", "hdfs-site.xml"}) {
    if (!folder || is_set(name)) continue;
    if (const auto text = ReadFile(fs::path(*folder) / name); text.ok()) add(name, *text);
  }
  return inherited;
}

bool IsStorageKey(std::string_view key) {
  if (key.starts_with(settings::kInheritedPrefix) || key.starts_with("fs.s3a.")) return true;
  return key.starts_with("spark.hadoop.fs.s3a.") || key.starts_with("spark.hadoop.dfs.") ||
         key == settings::kDefaultFileSystem.name;
}

absl::StatusOr<FileSystem*> FileSystemOfScheme(const std::string& scheme) {
  const auto* found =
      std::ranges::find_if(kPlugins, [&](const auto& each) { return each.first == scheme; });
  if (found == std::end(kPlugins)) {
    return absl::UnimplementedError(absl::StrFormat(
        "The file system '%s' is not supported. Use file, s3a, s3, hdfs or webhdfs.", scheme));
  }
  Loaded& loaded = LoadedFileSystems();
  const std::lock_guard lock(loaded.mutex);
  FileSystem*& file_system = loaded.by_plugin[found->second];
  if (file_system == nullptr) {
    MS_ASSIGN_OR_RETURN(std::unique_ptr<FileSystem> opened, Load(found->second, loaded.config));
    file_system = opened.release();
  }
  return file_system;
}

}  // namespace minispark
