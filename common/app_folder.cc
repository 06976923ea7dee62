#include "common/app_folder.h"

#include <absl/strings/ascii.h>
#include <absl/time/clock.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/state_dir.h"
#include "common/status.h"
#include "proto/cluster.pb.h"

namespace minispark {
namespace {

namespace fs = std::filesystem;

// Holds the application's value of the setting.
constexpr const char* kMaxAgeFile = "max-age";
constexpr const char* kOwnFiles =
    "@(max-age|stderr|@(events|@(driver|executor-+([0-9])).log)?(.+([0-9])))";
// Looking at every folder at every start would slow down short jobs.
constexpr absl::Duration kSweepInterval = absl::Hours(1);

absl::Time ChangeTime(const fs::path& path) {
  struct stat info = {};
  return lstat(path.c_str(), &info) == 0 ? absl::TimeFromTimespec(info.st_mtim)
                                         : absl::InfinitePast();
}

absl::Duration MaxAge(const Config& config) {
  const absl::Duration age = config.Duration(settings::kHistoryMaxAge);
  return age == absl::ZeroDuration() ? absl::InfiniteDuration() : age;
}

// The default, where none that is valid was recorded.
absl::Duration RecordedMaxAge(AppId app) {
  std::string text = ReadFile(AppDir(app) / kMaxAgeFile).value_or("");
  absl::StripAsciiWhitespace(&text);
  Config config;
  config.Set(settings::kHistoryMaxAge, text).IgnoreError();
  return MaxAge(config);
}

void RemoveIfExpired(AppId app, absl::Time now) {
  const fs::path dir = AppDir(app);
  const absl::Time limit = now - RecordedMaxAge(app);
  if (ChangeTime(dir) >= limit) return;
  const absl::StatusOr<File> folder = File::Open(dir, O_RDONLY | O_DIRECTORY | O_NOFOLLOW);
  if (!folder.ok() || flock(folder->fd(), LOCK_EX | LOCK_NB) != 0 || IsLocked(EventLogPath(app))) {
    return;
  }
  std::vector<fs::path> files;
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(dir, ignored)) {
    if (fnmatch(kOwnFiles, entry.path().filename().c_str(), FNM_EXTMATCH) != 0) continue;
    // A process that was killed did not mark the folder as it left.
    if (ChangeTime(entry.path()) >= limit) return;
    files.push_back(entry.path());
  }
  // What a driver on a worker has printed may be the job's only result.
  const fs::path printed = DriverOutputPath(app, /*standard_error=*/false);
  if (fs::file_size(printed, ignored) == 0) files.push_back(printed);
  for (const fs::path& file : files) unlink(file.c_str());
  rmdir(dir.c_str());
}

void SweepIfDue(absl::Duration interval) {
  const fs::path mark = StateDir() / "apps-swept";
  const absl::Time now = absl::Now();
  if (absl::AbsDuration(now - ChangeTime(mark)) < interval) return;
  WriteFileAtomically(mark, "").IgnoreError();
  RemoveExpiredApps(now);
}

}  // namespace

absl::StatusOr<AppFolder> AppFolder::Hold(AppId app, const Config& config) {
  const fs::path dir = AppDir(app);
  File folder;
  // A sweep may remove the folder before the lock is ours. Some file systems have no such locks,
  // and then a sweep gets none either.
  do {
    MS_RETURN_IF_ERROR(MakePrivateDirs(dir));
    MS_ASSIGN_OR_RETURN(folder, File::OpenForRead(dir));
    TEMP_FAILURE_RETRY(flock(folder.fd(), LOCK_SH));
  } while (access(dir.c_str(), F_OK) != 0);
  MS_RETURN_IF_ERROR(
      WriteFileAtomically(dir / kMaxAgeFile, config.Text(settings::kHistoryMaxAge) + "\n"));
  SweepIfDue(std::min(kSweepInterval, MaxAge(config)));
  return AppFolder(std::move(folder));
}

absl::StatusOr<AppFolder> AppFolder::Hold(const proto::AppDescription& app) {
  Config config;
  // A newer job may have settings that this process does not know.
  for (const auto& each : app.settings()) config.Set(each.key(), each.value()).IgnoreError();
  return Hold(app.id(), config);
}

AppFolder::~AppFolder() {
  if (folder_.is_open()) futimens(folder_.fd(), nullptr);
}

void RemoveExpiredApps(absl::Time now) {
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(AppsDir(), ignored)) {
    if (const auto app = ParseAppId(entry.path().filename().string())) RemoveIfExpired(*app, now);
  }
}

}  // namespace minispark
