#include "common/process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

#include "common/status.h"

namespace minispark {
namespace {

std::vector<char*> NullTerminated(const std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (const std::string& text : strings) pointers.push_back(const_cast<char*>(text.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

std::vector<std::string> EnvironmentWith(const std::map<std::string, std::string>& overrides) {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (!overrides.contains(std::string(*entry, strcspn(*entry, "=")))) {
      entries.emplace_back(*entry);
    }
  }
  for (const auto& [name, value] : overrides) {
    entries.push_back(absl::StrFormat("%s=%s", name, value));
  }
  return entries;
}

}  // namespace

Spawner::Spawner(SpawnOptions options)
    : options_(std::move(options)),
      environment_(EnvironmentWith(options_.environment)),
      argv_(NullTerminated(options_.argv)),
      envp_(NullTerminated(environment_)) {
  posix_spawn_file_actions_init(&actions_);
  int target = 0;
  for (const int fd : {options_.input, options_.output, options_.error}) {
    if (fd < 0) {
      posix_spawn_file_actions_addopen(&actions_, target++, "/dev/null", O_RDWR, 0);
    } else {
      posix_spawn_file_actions_adddup2(&actions_, fd, target++);
    }
  }
  posix_spawn_file_actions_addclosefrom_np(&actions_, target);
  if (!options_.working_dir.empty()) {
    posix_spawn_file_actions_addchdir_np(&actions_, options_.working_dir.c_str());
  }

  posix_spawnattr_init(&attributes_);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes_, &signals);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes_, &signals);
  posix_spawnattr_setflags(&attributes_, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF |
                                             (options_.own_session ? POSIX_SPAWN_SETSID : 0));
}

Spawner::~Spawner() {
  posix_spawnattr_destroy(&attributes_);
  posix_spawn_file_actions_destroy(&actions_);
}

pid_t Spawner::Run() const {
  pid_t pid = 0;
  const int error = posix_spawnp(&pid, options_.program.c_str(), &actions_, &attributes_,
                                 argv_.data(), envp_.data());
  return error == 0 ? pid : -error;
}

absl::StatusOr<pid_t> Spawn(const SpawnOptions& options) {
  const pid_t pid = Spawner(options).Run();
  if (pid < 0) return ErrnoError("start", options.program, -pid);
  return pid;
}

int WaitForExit(pid_t pid) {
  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(pid, &status, 0));
  return status;
}

std::string DescribeExit(int wait_status) {
  if (!WIFSIGNALED(wait_status)) {
    return absl::StrFormat("exited with code %d", WEXITSTATUS(wait_status));
  }
  const char* name = sigabbrev_np(WTERMSIG(wait_status));
  if (name == nullptr) return absl::StrFormat("was killed by signal %d", WTERMSIG(wait_status));
  return absl::StrFormat("was killed by SIG%s", name);
}

}  // namespace minispark
