#include <unistd.h>

#include <filesystem>

#include "common/config.h"
#include "common/status.h"
#include "deploy/cli/commands.h"

namespace minispark::cli {

absl::Status Submit(const SubmitFlags& flags) {
  Config config;
  for (const std::string& setting : flags.settings)
    MS_RETURN_IF_ERROR(config.SetAssignment(setting));
  const std::string& job = flags.command.front();
  if (job.ends_with(".py") || job.ends_with(".jar")) {
    return absl::UnimplementedError(
        absl::StrFormat("Cannot run %s: only C++ jobs are supported so far.", job));
  }
  if (std::error_code ignored; std::filesystem::is_directory(job, ignored)) {
    return ErrnoError("run the job", job, EISDIR);
  }
  config.ExportToEnvironment();
  std::vector<char*> argv;
  argv.reserve(flags.command.size() + 1);
  for (const std::string& word : flags.command) argv.push_back(const_cast<char*>(word.c_str()));
  argv.push_back(nullptr);
  execv(job.c_str(), argv.data());
  return ErrnoError("run the job", job);
}

}  // namespace minispark::cli
