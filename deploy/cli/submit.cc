#include <unistd.h>

#include <filesystem>

#include "common/config.h"
#include "common/status.h"
#include "deploy/cli/cluster_mode.h"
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
  const std::string mode = config.Text(settings::kDeployMode);
  if (mode == "cluster") return SubmitToCluster(config, flags.command);
  if (mode != "client") {
    return absl::InvalidArgumentError(
        absl::StrFormat("The deploy mode '%s' is neither client nor cluster.", mode));
  }
  if (config.Flag(settings::kSupervise)) {
    return absl::InvalidArgumentError("--supervise needs --deploy-mode cluster.");
  }
  const auto [name, value] = config.AsVariable();
  setenv(name.c_str(), value.c_str(), /*replace=*/1);
  std::vector<char*> argv;
  argv.reserve(flags.command.size() + 1);
  for (const std::string& word : flags.command) argv.push_back(const_cast<char*>(word.c_str()));
  argv.push_back(nullptr);
  execv(job.c_str(), argv.data());
  return ErrnoError("run the job", job);
}

absl::StatusOr<std::string> JobBesideThisBinary(const char* name) {
  std::error_code ignored;
  const std::string job =
      std::filesystem::read_symlink("/proc/self/exe", ignored).replace_filename(name);
  if (std::filesystem::exists(job, ignored)) return job;
  return absl::NotFoundError(
      absl::StrFormat("This command needs %s, which was not built. Run deploy/build.sh.", job));
}

absl::Status SubmitSql(SubmitFlags flags) {
  MS_ASSIGN_OR_RETURN(const std::string job, JobBesideThisBinary("minispark-sql"));
  flags.command.insert(flags.command.begin(), job);
  return Submit(flags);
}

}  // namespace minispark::cli
