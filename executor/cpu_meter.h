#pragma once

#include <algorithm>
#include <cstdint>
#include <ctime>

namespace minispark {

// The CPU time of the task that this thread has just run for `run_micros`. Call it after each.
//
// Reading a thread's CPU clock is a system call, which costs more than a tiny task. So it is read
// once in a millisecond of tasks, and those between count as having been on the CPU throughout.
inline int64_t CpuMicrosOfLastTask(int64_t run_micros) {
  constexpr int64_t kReadingIntervalMicros = 1000;
  thread_local int64_t last_reading = 0;
  thread_local int64_t unmeasured = 0;
  if (unmeasured + run_micros < kReadingIntervalMicros) {
    // A task of no measurable length still takes the slot some time.
    unmeasured += run_micros + 1;
    return run_micros;
  }
  timespec clock = {};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &clock);
  const int64_t reading = clock.tv_sec * 1'000'000 + clock.tv_nsec / 1000;
  const int64_t used = reading - last_reading - unmeasured;
  last_reading = reading;
  unmeasured = 0;
  return std::clamp<int64_t>(used, 0, run_micros);
}

}  // namespace minispark
