// Built with debug information. A test finds each crashing line by the comment at its end.

#include <sys/resource.h>

#include <thread>

#include "tests/cluster/job/scenarios.h"

// The scenarios crash on purpose, so a sanitizer must leave the signals to minispark.
// NOLINTBEGIN(readability-identifier-naming)
extern "C" const char* __asan_default_options() { return "handle_segv=0:handle_sigbus=0"; }
extern "C" const char* __tsan_default_options() { return __asan_default_options(); }
// NOLINTEND(readability-identifier-naming)

namespace minispark::test {
namespace {

// Volatile, so that the compiler cannot tell what will happen.
int* volatile bad_pointer = reinterpret_cast<int*>(16);  // NOLINT(performance-no-int-to-ptr)
void (*volatile bad_function)() = nullptr;
volatile bool go_on = true;

[[gnu::noinline]] void Recurse() {
  if (go_on) Recurse();  // overflow
  go_on = true;
}

__attribute__((no_sanitize("undefined"))) void CrashBy(const std::string& way) {
  const rlimit no_core_file = {};
  setrlimit(RLIMIT_CORE, &no_core_file);
  const auto fail = [] { throw std::runtime_error("no luck"); };  // thread
  if (way == "segv") *bad_pointer = 1;                            // segv
  if (way == "call") bad_function();                              // call
  if (way == "abort") std::abort();                               // abort
  if (way == "overflow") Recurse();
  if (way == "thread") std::thread(fail).join();
}

// crash WAY: task 1 of two crashes every time.
void Crash(Context& sc, Args args) {
  const auto crash = [](const std::string& way, int i) {
    if (i == 1) CrashBy(way);
  };
  sc.Parallelize(std::vector{0, 1}, 2).Foreach(Bind(crash, args[1]));
}

// crash_once WAY: only the first attempt does. Prints how many rows there were.
void CrashOnce(Context& sc, Args args) {
  const auto crash = [](const std::string& way, int i) {
    if (CurrentTask().attempt == 0) CrashBy(way);
    return i;
  };
  absl::PrintF("%d\n", sc.Parallelize(std::vector{0}, 1).Map(Bind(crash, args[1])).Count());
}

// crash_driver WAY
void CrashDriver(Context& /*sc*/, Args args) { CrashBy(args[1]); }

const bool kAdded =
    AddScenarios({{"crash", Crash}, {"crash_driver", CrashDriver}, {"crash_once", CrashOnce}});

}  // namespace
}  // namespace minispark::test
