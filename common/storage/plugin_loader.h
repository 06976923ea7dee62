// Loads the file systems of remote schemes on first use, and gives them their settings.
#pragma once

#include <absl/status/statusor.h>

#include <map>
#include <string>
#include <string_view>

namespace minispark {

class Config;
class FileSystem;

// For all remote paths that this process uses from now on.
void ConfigureStorage(const Config& config);

// As settings, what file systems take from this process's environment and `config` lacks.
std::map<std::string, std::string> InheritedStorageSettings(const Config& config);

// Whether a key is meant for a remote file system, supported or not.
bool IsStorageKey(std::string_view key);

// It lives as long as the process. Fails by name for a scheme that is not supported.
absl::StatusOr<FileSystem*> FileSystemOfScheme(const std::string& scheme);

}  // namespace minispark
