#include <unistd.h>

#include <filesystem>

#include "common/config.h"
#include "common/host.h"
#include "common/installation.h"
#include "common/python_home.h"
#include "common/status.h"
#include "deploy/cli/cluster_mode.h"
#include "deploy/cli/commands.h"
#include "deploy/slurm/cluster.h"

namespace minispark::cli {

namespace {

bool AsksForSlurm(const Config& config) {
  const std::string named = config.Text(settings::kMaster);
  return (named.empty() ? GetEnv("MINISPARK_MASTER") : named) == "slurm";
}

// Returns only on failure. `run` is execv or execvp.
absl::Status Become(Config config, const std::vector<std::string>& command,
                    decltype(&execv) run = execv) {
  if (AsksForSlurm(config)) {
    MS_ASSIGN_OR_RETURN(const std::string url, slurm::ForkDriverWithCluster(config));
    MS_RETURN_IF_ERROR(config.Set(settings::kMaster, url));
  }
  const auto [name, value] = config.AsVariable();
  setenv(name.c_str(), value.c_str(), /*replace=*/1);
  setenv(kLibraryFolderVariable, LibraryFolder().c_str(), /*replace=*/1);
  std::vector<char*> argv;
  argv.reserve(command.size() + 1);
  for (const std::string& word : command) argv.push_back(const_cast<char*>(word.c_str()));
  argv.push_back(nullptr);
  run(argv[0], argv.data());
  return ErrnoError("run the job", command[0]);
}

absl::Status BecomePython(const Config& config, std::vector<std::string> arguments) {
  setenv("PYTHONPATH", PythonPath().c_str(), /*replace=*/1);
  arguments.insert(arguments.begin(), PythonInterpreter(config));
  return Become(config, arguments, execvp);
}

}  // namespace

absl::StatusOr<Config> ConfigOf(const SubmitFlags& flags) {
  Config config;
  for (const std::string& setting : flags.settings)
    MS_RETURN_IF_ERROR(config.SetAssignment(setting));
  return config;
}

absl::Status Submit(const SubmitFlags& flags) {
  MS_ASSIGN_OR_RETURN(const Config config, ConfigOf(flags));
  const std::string& job = flags.command.front();
  if (job.ends_with(".jar")) {
    return absl::UnimplementedError(absl::StrFormat(
        "Cannot run %s: minispark has no JVM. A job is a binary or a Python script.", job));
  }
  if (std::error_code ignored; std::filesystem::is_directory(job, ignored)) {
    return ErrnoError("run the job", job, EISDIR);
  }
  const std::string mode = config.Text(settings::kDeployMode);
  if (mode == "cluster" && job.ends_with(".py"))
    return absl::UnimplementedError("--deploy-mode cluster is not supported for Python scripts.");
  if (mode == "cluster" && AsksForSlurm(config))
    return absl::UnimplementedError("--master slurm has no --deploy-mode cluster. Use sbatch.");
  if (mode == "cluster") return SubmitToCluster(config, flags.command);
  if (mode != "client") {
    return absl::InvalidArgumentError(
        absl::StrFormat("The deploy mode '%s' is neither client nor cluster.", mode));
  }
  if (config.Flag(settings::kSupervise)) {
    return absl::InvalidArgumentError("--supervise needs --deploy-mode cluster.");
  }
  if (!job.ends_with(".py")) return Become(config, flags.command);
  std::vector<std::string> arguments = {"-m", "minispark.launch"};
  arguments.insert(arguments.end(), flags.command.begin(), flags.command.end());
  return BecomePython(config, arguments);
}

absl::Status RunPythonShell(const SubmitFlags& flags) {
  MS_ASSIGN_OR_RETURN(const Config config, ConfigOf(flags));
  // A remote session has no `sc`.
  unsetenv("SPARK_REMOTE");
  return BecomePython(
      config, {"-i", "-c", "from minispark.launch import open_shell; open_shell(globals())"});
}

absl::StatusOr<std::string> JobBesideThisBinary(const char* name) {
  std::string job = Installation() / "bin" / name;
  if (std::error_code ignored; std::filesystem::exists(job, ignored)) return job;
  return absl::NotFoundError(
      absl::StrFormat("This command needs %s, which was not built. Run deploy/build.sh.", job));
}

absl::Status SubmitSql(SubmitFlags flags) {
  MS_ASSIGN_OR_RETURN(const std::string job, JobBesideThisBinary("minispark-sql"));
  flags.command.insert(flags.command.begin(), job);
  return Submit(flags);
}

}  // namespace minispark::cli
