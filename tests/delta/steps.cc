// For LD_PRELOAD. A step is a call that changes something in the folder STEPS_FOLDER.
//
// With STEPS_KILL=N, the process is killed at step N, which is half done if it is a write. With
// STEPS_PAUSE=FILE, it creates that file before its first commit, and waits until it is removed.
// With STEPS_TOUCH=FILE, that file's status changes after each look at it.
// With STEPS_SYNCED=1, it prints each path that it syncs on standard error.

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <string>

namespace {

template <class Function>
Function* Real(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

std::string PathOf(int fd) {
  std::error_code ignored;
  return std::filesystem::read_symlink("/proc/self/fd/" + std::to_string(fd), ignored);
}

bool IsLastStep(const std::string& path) {
  static std::atomic<int> steps = 0;
  const char* folder = std::getenv("STEPS_FOLDER");
  const char* last = std::getenv("STEPS_KILL");
  return folder != nullptr && last != nullptr && path.starts_with(folder) &&
         std::to_string(++steps) == last;
}

void Step(const std::string& path) {
  if (IsLastStep(path)) raise(SIGKILL);
}

void PauseOnce() {
  static std::atomic_flag has_paused;
  const char* marker = std::getenv("STEPS_PAUSE");
  if (marker == nullptr || has_paused.test_and_set()) return;
  close(creat(marker, 0600));
  while (access(marker, F_OK) == 0) usleep(2000);
}

}  // namespace

// NOLINTBEGIN(readability-*): they are the C library's.
extern "C" {

ssize_t write(int fd, const void* bytes, size_t size) {
  static auto* const real = Real<decltype(write)>("write");
  const bool is_last = IsLastStep(PathOf(fd));
  const ssize_t written = real(fd, bytes, is_last ? size / 2 : size);
  if (is_last) raise(SIGKILL);
  return written;
}

int fsync(int fd) {
  Step(PathOf(fd));
  if (std::getenv("STEPS_SYNCED") != nullptr) std::fprintf(stderr, "%s\n", PathOf(fd).c_str());
  return Real<int(int)>("fsync")(fd);
}

int mkdir(const char* path, mode_t mode) noexcept {
  Step(path);
  return Real<int(const char*, mode_t)>("mkdir")(path, mode);
}

int link(const char* from, const char* to) noexcept {
  if (std::string(to).find("/_delta_log/") != std::string::npos) PauseOnce();
  Step(to);
  return Real<int(const char*, const char*)>("link")(from, to);
}

int rename(const char* from, const char* to) noexcept {
  Step(to);
  return Real<int(const char*, const char*)>("rename")(from, to);
}

int stat(const char* path, struct stat* info) noexcept {
  const int result = Real<int(const char*, struct stat*)>("stat")(path, info);
  const char* touched = std::getenv("STEPS_TOUCH");
  if (result == 0 && touched != nullptr && std::string(path) == touched) chmod(path, info->st_mode);
  return result;
}

int unlink(const char* path) noexcept {
  Step(path);
  return Real<int(const char*)>("unlink")(path);
}
}
// NOLINTEND(readability-*)
