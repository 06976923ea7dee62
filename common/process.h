#pragma once

#include <absl/status/statusor.h>
#include <spawn.h>
#include <sys/types.h>

#include <map>
#include <string>
#include <vector>

namespace minispark {

struct SpawnOptions {
  std::string program;
  // With the program's name first.
  std::vector<std::string> argv;
  // On top of this process's environment.
  std::map<std::string, std::string> environment;
  std::string working_dir;
  // What the child gets as standard input, output and error. -1 is /dev/null.
  int input = -1;
  int output = -1;
  int error = -1;
  // The child leads a new session, so it has no terminal and its id also names its process group.
  bool own_session = true;
};

// All that `Spawn` has to allocate, so that a forked child can do the rest.
class Spawner {
 public:
  explicit Spawner(SpawnOptions options);
  Spawner(const Spawner&) = delete;
  Spawner& operator=(const Spawner&) = delete;
  ~Spawner();

  // Gives the process's id, or minus an errno.
  pid_t Run() const;

 private:
  const SpawnOptions options_;
  const std::vector<std::string> environment_;
  const std::vector<char*> argv_;
  const std::vector<char*> envp_;
  posix_spawn_file_actions_t actions_ = {};
  posix_spawnattr_t attributes_ = {};
};

// Starts a process without forking this one, which gRPC would not survive.
absl::StatusOr<pid_t> Spawn(const SpawnOptions& options);

// Blocks until the child has ended, and gives its wait status.
int WaitForExit(pid_t pid);

// "exited with code 3" or "was killed by SIGSEGV".
std::string DescribeExit(int wait_status);

}  // namespace minispark
