// The contract with a plug-in: a shared library with the file system of some schemes.
#pragma once

#include <map>
#include <memory>
#include <string>

#include "common/storage/file_system.h"

namespace minispark {

struct StorageSettings {
  // The application's, by their names in Hadoop.
  std::map<std::string, std::string> properties;
  // Variables such as AWS_REGION, and the text of files such as core-site.xml, by their names.
  std::map<std::string, std::string> environment;
};

// Only `version` may be used before it has been compared.
struct StoragePlugin {
  // The release, and a hash of the headers that both sides must agree on.
  const char* version;
  absl::StatusOr<std::unique_ptr<FileSystem>> (*open)(const StorageSettings& settings);
};

}  // namespace minispark

extern "C" [[gnu::visibility("default")]] const minispark::StoragePlugin kMinisparkStoragePlugin;
