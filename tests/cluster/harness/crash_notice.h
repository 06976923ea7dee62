#pragma once

#include "tests/cluster/harness/process.h"

namespace minispark::test {

// A crash is told as it happens, before the message with which the job fails.
inline Outcome WithoutCrashNotice(Outcome outcome) {
  if (outcome.err.starts_with("minispark: Executor ") &&
      outcome.err.find(" crashed: SIG") < outcome.err.find('\n')) {
    outcome.err.erase(0, outcome.err.find("minispark: ", 1));
  }
  return outcome;
}

}  // namespace minispark::test
