#pragma once

#include <sys/types.h>

#include <functional>
#include <map>
#include <ostream>
#include <string>
#include <vector>

#include "tests/support/files.h"

namespace minispark::test {

using Command = std::vector<std::string>;
using Variables = std::map<std::string, std::string>;

struct Outcome {
  // Minus the signal, if one ended the process.
  int code = 0;
  std::string out;
  std::string err;
};
std::ostream& operator<<(std::ostream& stream, const Outcome& outcome);

// Polls until `done`. Throws, naming `what`, if that takes far too long.
void WaitUntil(const std::string& what, const std::function<bool()>& done);

// False for a zombie too.
bool IsAlive(pid_t pid);

// A child whose output is kept. It is killed with this object.
class Process {
 public:
  Process(const Command& command, const Variables& environment);
  ~Process();

  pid_t pid() const { return pid_; }
  void Signal(int signal) const;
  Outcome Wait();

  // So far.
  std::string out() const { return Contents(dir_ / "out"); }
  std::string err() const { return Contents(dir_ / "err"); }

 private:
  const TempDir dir_;
  // 0 once reaped.
  pid_t pid_ = 0;
};

}  // namespace minispark::test
