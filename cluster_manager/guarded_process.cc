#include "cluster_manager/guarded_process.h"

#include <absl/base/config.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>

#include "common/status.h"

#ifdef ABSL_HAVE_THREAD_SANITIZER
#include <sanitizer/linux_syscall_hooks.h>
#endif

namespace minispark {
namespace {

// The guard is forked from a process with threads, so it makes only system calls.

constexpr int kGuardSocket = 0;

void Tell(int number) { send(kGuardSocket, &number, sizeof number, MSG_NOSIGNAL); }

// False once there is no child.
bool Reap(int flags, pid_t watched, std::optional<int>& watched_status) {
  int status = 0;
  pid_t reaped = 0;
  for (; (reaped = waitpid(-1, &status, flags)) > 0; flags = WNOHANG) {
    if (reaped == watched) watched_status = status;
  }
  return reaped == 0;
}

void KillChildren() {
  const int list = open("/proc/thread-self/children", O_RDONLY);
  std::array<char, 4096> text = {};
  pid_t child = 0;
  for (const char c :
       std::string_view(text.data(), std::max<ssize_t>(0, read(list, text.data(), text.size())))) {
    if (c != ' ') {
      child = child * 10 + (c - '0');
    } else if (child > 0) {
      kill(-child, SIGKILL);
      kill(std::exchange(child, 0), SIGKILL);
    }
  }
  close(list);
}

// Tells the process's id, and at the end its wait status.
[[noreturn]] void Guard(const Spawner& spawner, int socket) {
  sigset_t signals;
  sigfillset(&signals);
  sigprocmask(SIG_BLOCK, &signals, nullptr);
  setsid();
  prctl(PR_SET_NAME, "minispark-guard");
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  const pid_t pid = spawner.Run();
  dup2(socket, kGuardSocket);
  closefrom(kGuardSocket + 1);
  Tell(pid);
  if (pid < 0) _exit(0);

  sigemptyset(&signals);
  sigaddset(&signals, SIGCHLD);
  std::array<pollfd, 2> watched = {{{kGuardSocket, POLLIN}, {signalfd(-1, &signals, 0), POLLIN}}};
  std::optional<int> status;
  while (!status && poll(watched.data(), watched.size(), -1) > 0 && watched[0].revents == 0) {
    signalfd_siginfo signal = {};
    if (read(watched[1].fd, &signal, sizeof signal) > 0) Reap(WNOHANG, pid, status);
  }
  if (!status) kill(-pid, SIGKILL);
  do {
    KillChildren();
  } while (Reap(0, pid, status));
  Tell(status.value_or(SIGKILL));
  _exit(0);
}

// Unlike fork, this runs none of gRPC's handlers. ThreadSanitizer must be told of it, or the child
// may inherit one of the sanitizer's own locks from another thread.
pid_t ForkWithoutHandlers() {
#ifdef ABSL_HAVE_THREAD_SANITIZER
  __sanitizer_syscall_pre_fork();
#endif
  const pid_t child = _Fork();
#ifdef ABSL_HAVE_THREAD_SANITIZER
  __sanitizer_syscall_post_fork(child);
#endif
  return child;
}

std::optional<int> Hear(int socket) {
  int number = 0;
  if (TEMP_FAILURE_RETRY(recv(socket, &number, sizeof number, MSG_WAITALL)) != sizeof number) {
    return std::nullopt;
  }
  return number;
}

}  // namespace

absl::StatusOr<std::unique_ptr<GuardedProcess>> GuardedProcess::Start(const SpawnOptions& options) {
  const Spawner spawner(options);
  std::array<int, 2> sockets = {};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets.data()) != 0) {
    return ErrnoError("start", options.program);
  }
  const pid_t guard = ForkWithoutHandlers();
  if (guard == 0) Guard(spawner, sockets[1]);
  const int fork_error = errno;
  close(sockets[1]);
  std::unique_ptr<GuardedProcess> process(new GuardedProcess(guard, sockets[0]));
  process->pid_ = guard < 0 ? -fork_error : Hear(sockets[0]).value_or(-ECHILD);
  if (process->pid_ < 0) return ErrnoError("start", options.program, -process->pid_);
  return process;
}

GuardedProcess::~GuardedProcess() {
  Kill();
  if (guard_ > 0) WaitForExit(guard_);
  close(socket_);
}

std::optional<int> GuardedProcess::Wait(absl::Duration patience) const {
  pollfd watched = {socket_, POLLIN};
  if (poll(&watched, 1, static_cast<int>(absl::ToInt64Milliseconds(patience))) <= 0) {
    return std::nullopt;
  }
  if (const std::optional<int> status = Hear(socket_)) return status;
  // The guard itself was killed.
  kill(-pid_, SIGKILL);
  return SIGKILL;
}

void GuardedProcess::Kill() const { shutdown(socket_, SHUT_WR); }

}  // namespace minispark
