// The life of the folders under apps/, which hold applications' events and logs.
#pragma once

#include <absl/status/statusor.h>

#include "common/config.h"
#include "common/file.h"
#include "common/ids.h"

namespace minispark {

namespace proto {
class AppDescription;
}

// Keeps a running application's folder on this host from expiring. It expires once nobody has held
// or written to it for the application's own spark.history.fs.cleaner.maxAge.
class AppFolder {
 public:
  // Makes the folder if need be, and now and then removes others that have expired. Several
  // processes may hold one folder.
  static absl::StatusOr<AppFolder> Hold(AppId app, const Config& config);
  static absl::StatusOr<AppFolder> Hold(const proto::AppDescription& app);

  AppFolder(AppFolder&&) = default;
  AppFolder& operator=(AppFolder&&) = default;
  ~AppFolder();

 private:
  explicit AppFolder(File folder) : folder_(std::move(folder)) {}

  File folder_;
};

// Removes only the files that minispark names, and then the folder if that leaves it empty.
void RemoveExpiredApps(absl::Time now);

}  // namespace minispark
