#include "driver/api/run.h"

#include <absl/strings/numbers.h>
#include <semaphore.h>
#include <unistd.h>

#include <csignal>
#include <iostream>
#include <thread>

#include "common/installation.h"
#include "common/status.h"
#include "common/units.h"
#include "driver/api/context.h"
#include "driver/runtime.h"
#include "executor/crash_report.h"
#include "executor/executor_main.h"

namespace minispark {
namespace {

using AppEnded = proto::Event::AppEnded;

// Not through `stderr`, a variable that an embedded task may be swapping.
void Complain(const std::string& text) { std::cerr << "minispark: " + text + "\n"; }

[[noreturn]] void ExitWithoutDestructors(int code) {
  std::cout.flush();
  std::fflush(nullptr);
  _exit(code);
}

// Ends the application on a signal or the master's word. A running action throws, which lets the
// user's code unwind; code that does not return by itself is cut short.
class KillSwitch {
 public:
  static void Pull(int signal) {
    int none = 0;
    if (pulled_by.compare_exchange_strong(none, signal)) sem_post(&wake);
  }
  static int signal() { return pulled_by; }
  static std::string Reason() {
    return pulled_by == SIGINT ? "The application was interrupted." : "The application was killed.";
  }

  KillSwitch() {
    sem_init(&wake, 0, 0);
    for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
      // A signal that is ignored, as under nohup, or that the user handles, stays so.
      const auto before = std::signal(signal, Pull);
      if (before != SIG_DFL) std::signal(signal, before);
    }
  }

  void Arm(const std::shared_ptr<internal::Runtime>& runtime) {
    watcher_ = std::thread([this, runtime] {
      while (sem_wait(&wake) != 0) {
      }
      if (pulled_by == 0) return;
      runtime->Abort(Reason());
      if (disarmed_.get_future().wait_for(std::chrono::seconds(1)) == std::future_status::ready) {
        return;
      }
      Complain(Reason());
      runtime->Stop(AppEnded::KILLED, Reason());
      ExitWithoutDestructors(128 + pulled_by);
    });
  }

  ~KillSwitch() {
    disarmed_.set_value();
    sem_post(&wake);
    if (watcher_.joinable()) watcher_.join();
    for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
      const auto before = std::signal(signal, SIG_DFL);
      if (before != Pull) std::signal(signal, before);
    }
  }

 private:
  static inline std::atomic<int> pulled_by = 0;
  static inline sem_t wake;

  std::promise<void> disarmed_;
  std::thread watcher_;
};

}  // namespace

const std::string& Args::operator[](size_t index) const {
  if (index < size()) return (*values_)[index];
  throw Error(absl::StrFormat("%s needs at least %s, but got %d.", program_invocation_short_name,
                              Plural(index + 1, "argument"), size()));
}

int64_t Args::Int(size_t index) const {
  if (int64_t value = 0; absl::SimpleAtoi((*this)[index], &value)) return value;
  throw Error(
      absl::StrFormat("Argument %d must be a whole number, not '%s'.", index + 1, (*this)[index]));
}

double Args::Double(size_t index) const {
  if (double value = 0; absl::SimpleAtod((*this)[index], &value)) return value;
  throw Error(
      absl::StrFormat("Argument %d must be a number, not '%s'.", index + 1, (*this)[index]));
}

int internal::RunDriver(int argc, char** argv, const std::function<int(Context&, Args)>& driver) {
  RestoreLibraryPath();
  BecomeExecutorIfAsked();
  ReportCrashes(/*on_terminal=*/true);
  const std::vector<std::string> arguments(argv + std::min(argc, 1), argv + argc);
  std::shared_ptr<Runtime> runtime;
  std::string error;
  int code = 1;
  {
    KillSwitch kill_switch;
    try {
      runtime = Runtime::Create(ValueOrThrow(Config::TakeFromEnvironment()),
                                [] { KillSwitch::Pull(SIGTERM); });
      kill_switch.Arm(runtime);
      Context context(runtime);
      const int returned = driver(context, Args(arguments));
      ThrowIfError(FlushStandardOutput());
      code = returned;
    } catch (const std::exception& thrown) {
      error = thrown.what();
    } catch (...) {
      error = "The driver's code threw something that is not a std::exception.";
    }
  }
  AppEnded::State state = code == 0 ? AppEnded::SUCCEEDED : AppEnded::FAILED;
  if (KillSwitch::signal() != 0) {
    state = AppEnded::KILLED;
    error = KillSwitch::Reason();
    code = 128 + KillSwitch::signal();
  }
  if (!error.empty()) Complain(error);
  if (runtime != nullptr && !runtime->Stop(state, error)) ExitWithoutDestructors(code);
  return code;
}

}  // namespace minispark
