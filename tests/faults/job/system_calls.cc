#include "tests/faults/job/system_calls.h"

#include <sys/types.h>

#include <cerrno>
#include <filesystem>
#include <memory>
#include <utility>

namespace minispark::test {
namespace {

struct Trap {
  CallPattern pattern;
  std::function<int(const std::string&)> action;
};

// Without a destructor, since a thread makes calls to its very end.
thread_local Trap* armed = nullptr;

std::string PathOf(int fd) {
  std::error_code ignored;
  return std::filesystem::read_symlink("/proc/self/fd/" + std::to_string(fd), ignored);
}

template <class Result>
Result Watched(const char* name, const std::string& path, Result result) {
  CallPattern& pattern = armed->pattern;
  if (result < 0 || !pattern.names.contains(name) ||
      path.find(pattern.path_part) == std::string::npos || pattern.skip-- > 0) {
    return result;
  }
  const std::unique_ptr<Trap> trap(std::exchange(armed, nullptr));
  errno = trap->action(path);
  return errno == 0 ? result : -1;
}

}  // namespace

void AfterCall(CallPattern pattern, std::function<int(const std::string&)> action) {
  delete std::exchange(armed, new Trap{std::move(pattern), std::move(action)});
}

extern "C" {

int __real_close(int fd);
int __real_mkdir(const char* path, mode_t mode);
int __real_rename(const char* from, const char* to);
ssize_t __real_write(int fd, const void* bytes, size_t size);

int __wrap_close(int fd) {
  if (armed == nullptr) return __real_close(fd);
  const std::string path = PathOf(fd);
  return Watched("close", path, __real_close(fd));
}

int __wrap_mkdir(const char* path, mode_t mode) {
  const int result = __real_mkdir(path, mode);
  return armed == nullptr ? result : Watched("mkdir", path, result);
}

int __wrap_rename(const char* from, const char* to) {
  const int result = __real_rename(from, to);
  return armed == nullptr ? result : Watched("rename", from, result);
}

ssize_t __wrap_write(int fd, const void* bytes, size_t size) {
  if (armed == nullptr) return __real_write(fd, bytes, size);
  const std::string path = PathOf(fd);
  return Watched("write", path, __real_write(fd, bytes, size));
}

}  // extern "C"

}  // namespace minispark::test
