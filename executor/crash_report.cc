#include "executor/crash_report.h"

#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstring>
#include <exception>

#include "common/status_line.h"
#include "executor/stack_trace.h"

namespace minispark {
namespace {

constexpr size_t kHandlerStackBytes = 256 << 10;
constexpr int kReportSeconds = 20;

// One for each thread that has run a task, in a list that only grows so that a handler can walk it.
struct Slot {
  std::atomic<bool> busy = false;
  TaskTag task;
  const Slot* next = nullptr;
};
std::atomic<const Slot*> slots = nullptr;
thread_local Slot* own_slot = nullptr;

bool print_reports = false;
std::atomic<int> fatal_signal = 0;
std::terminate_handler next_terminate_handler = nullptr;
// The message of the exception that is ending this thread. It lives until the process is gone.
thread_local const char* uncaught_message = nullptr;

// Where this thread's handler runs, since its own stack may be what ran out.
class HandlerStack {
 public:
  static void Ensure() { [[maybe_unused]] static thread_local const HandlerStack kStack; }

  ~HandlerStack() {
    if (memory_ == MAP_FAILED) return;
    const stack_t none = {.ss_flags = SS_DISABLE};
    sigaltstack(&none, nullptr);
    munmap(memory_, kHandlerStackBytes);
  }

 private:
  HandlerStack() {
    stack_t stack = {};
    if (sigaltstack(nullptr, &stack) != 0 || stack.ss_flags != SS_DISABLE) return;
    memory_ = mmap(nullptr, kHandlerStackBytes, PROT_READ | PROT_WRITE,
                   MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
    stack = {.ss_sp = memory_, .ss_size = kHandlerStackBytes};
    if (memory_ != MAP_FAILED) sigaltstack(&stack, nullptr);
  }

  void* memory_ = MAP_FAILED;
};

// A line of text that needs no allocation. What does not fit is dropped.
class Line {
 public:
  template <class... Args>
  void Add(const absl::FormatSpec<Args...>& format, const Args&... args) {
    const size_t size = view().size();
    absl::SNPrintF(&text_[size], text_.size() - size, format, args...);
  }
  std::string_view view() const { return text_.data(); }

 private:
  std::array<char, 1024> text_ = {};
};

// Where a thread was when the signal came. Zero on other processors.
struct Registers {
  uintptr_t pc = 0;
  uintptr_t stack = 0;
};

Registers RegistersOf([[maybe_unused]] mcontext_t& context, [[maybe_unused]] const void* fault) {
#if defined(__x86_64__)
  greg_t& pc = context.gregs[REG_RIP];
  greg_t& stack = context.gregs[REG_RSP];
  // No unwinder gets out of a call to a bad address, so this returns to the call.
  if (pc == reinterpret_cast<greg_t>(fault)) {
    pc = *reinterpret_cast<greg_t*>(stack) - 1;  // NOLINT(performance-no-int-to-ptr)
    stack += sizeof pc;
  }
  return {static_cast<uintptr_t>(pc), static_cast<uintptr_t>(stack)};
#elif defined(__aarch64__)
  // Likewise. The link register points past the call.
  if (context.pc == reinterpret_cast<uintptr_t>(fault)) context.pc = context.regs[30] - 4;
  return {context.pc, context.sp};
#else
  return {};
#endif
}

void AddCause(const siginfo_t& info, const Registers& registers, Line& line) {
  const auto address = reinterpret_cast<uintptr_t>(info.si_addr);
  constexpr uintptr_t kNear = 64 << 10;
  line.Add("SIG%s (", sigabbrev_np(info.si_signo));
  if (uncaught_message != nullptr) {
    line.Add("uncaught exception: %.*s", std::min<int>(strcspn(uncaught_message, "\n"), 500),
             uncaught_message);
  } else if (info.si_code <= 0 && info.si_pid != getpid()) {
    line.Add("sent by process %d", info.si_pid);
  } else if (info.si_signo != SIGSEGV || info.si_code <= 0 || info.si_code == SI_KERNEL) {
    line.Add("%s", sigdescr_np(info.si_signo));
  } else if (address + kNear - registers.stack < 2 * kNear) {
    line.Add("stack overflow");
  } else {
    line.Add("bad address 0x%x", address);
  }
  line.Add(")");
}

// Gives the task to blame, if only one can be meant.
const TaskTag* AddPlace(Line& line) {
  const auto add = [&](const char* lead, const TaskTag& task) {
    line.Add("%s stage %d, task %d, attempt %d", lead, task.stage, task.partition, task.attempt);
    return &task;
  };
  if (own_slot != nullptr && own_slot->busy) return add(" in", own_slot->task);
  line.Add(" on %s", gettid() == getpid() ? "the main thread" : "a thread that is no task's own");
  const TaskTag* last = nullptr;
  int running = 0;
  for (const Slot* slot = slots; slot != nullptr; slot = slot->next) {
    if (slot->busy) last = add(running++ == 0 ? ", during" : " and", slot->task);
  }
  return running == 1 ? last : nullptr;
}

void Print(const char* lead, std::string_view text) {
  Line line;
  line.Add("%s%.1000s\n", lead, text);
  [[maybe_unused]] const ssize_t written =
      write(STDERR_FILENO, line.view().data(), line.view().size());
}

void Die(int /*cause*/) {
  sigset_t fatal;
  sigemptyset(&fatal);
  sigaddset(&fatal, fatal_signal);
  std::signal(fatal_signal, SIG_DFL);
  pthread_sigmask(SIG_UNBLOCK, &fatal, nullptr);
  raise(fatal_signal);
}

void OnCrash(int signal, siginfo_t* info, void* context) {
  // A second crash waits for the first one's report, or for the alarm.
  if (int none = 0; !fatal_signal.compare_exchange_strong(none, signal)) {
    while (true) pause();
  }
  std::signal(SIGALRM, Die);
  alarm(kReportSeconds);
  StatusLine::Close();

  const bool bad_access = signal == SIGSEGV && info->si_code > 0;
  const Registers registers = RegistersOf(static_cast<ucontext_t*>(context)->uc_mcontext,
                                          bad_access ? info->si_addr : nullptr);
  Line heading;
  AddCause(*info, registers, heading);
  const TaskTag* task = AddPlace(heading);
  const auto say = [&](const char* lead, std::string_view line) {
    LogCrash(task, line);
    if (print_reports) Print(lead, line);
  };
  say("minispark: The driver crashed: ", heading.view());
  DescribeStack(registers.pc, [&](std::string_view line) { say("", line); });
  Die(signal);
}

[[noreturn]] void OnTerminate() {
  try {
    if (std::current_exception()) throw;
  } catch (const std::exception& error) {
    uncaught_message = error.what();
  } catch (...) {
    uncaught_message = "not a std::exception";
  }
  next_terminate_handler();
  std::abort();
}

}  // namespace

void ReportCrashes(bool on_terminal) {
  print_reports = on_terminal;
  HandlerStack::Ensure();
  if (next_terminate_handler == nullptr) next_terminate_handler = std::set_terminate(OnTerminate);
  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT}) {
    struct sigaction action = {};
    sigaction(signal, nullptr, &action);
    if (action.sa_handler != SIG_DFL) continue;
    action.sa_sigaction = OnCrash;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK;
    sigaction(signal, &action, nullptr);
  }
}

CrashScope::CrashScope(const TaskTag& task) {
  if (own_slot == nullptr) {
    HandlerStack::Ensure();
    own_slot = new Slot{.next = slots};
    while (!slots.compare_exchange_weak(own_slot->next, own_slot)) {
    }
  }
  own_slot->task = task;
  own_slot->busy = true;
}

CrashScope::~CrashScope() { own_slot->busy = false; }

}  // namespace minispark
