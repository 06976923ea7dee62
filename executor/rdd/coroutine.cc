#include "executor/rdd/coroutine.h"

#include <cxxabi.h>
#include <sys/mman.h>
#include <ucontext.h>

#include <exception>

#include "executor/rdd/stack_switch.h"
#include "executor/task_context.h"

namespace minispark::internal {
namespace {

constexpr size_t kStackBytes = 64 << 20;
constexpr size_t kGuardBytes = 64 << 10;

// The Itanium ABI's per-thread list of exceptions being handled. Each stack needs its own.
struct ExceptionState {
  void* caught = nullptr;
  unsigned uncaught = 0;
};

}  // namespace

struct Coroutine::State {
  static void Enter() {
    State& state = *starting;
    state.notes.Entered();
    try {
      state.body();
    } catch (...) {
      state.failure = std::current_exception();
    }
    state.finished = true;
    state.notes.Leaving(/*for_good=*/true);
    setcontext(&state.outside);
  }

  void Start() {
    stack = mmap(nullptr, kStackBytes, PROT_READ | PROT_WRITE,
                 MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (stack == MAP_FAILED) throw std::bad_alloc();
    mprotect(stack, kGuardBytes, PROT_NONE);
    getcontext(&inside);
    inside.uc_stack = {.ss_sp = stack, .ss_size = kStackBytes};
    makecontext(&inside, Enter, 0);
    starting = this;
  }

  void SwitchIn() {
    auto& current = *reinterpret_cast<ExceptionState*>(abi::__cxa_get_globals());
    std::swap(current, exceptions);
    notes.Entering(stack, kStackBytes);
    swapcontext(&outside, &inside);
    notes.Left();
    std::swap(current, exceptions);
  }

  void SwitchOut() {
    notes.Leaving(/*for_good=*/false);
    swapcontext(&inside, &outside);
    notes.Entered();
  }

  static inline thread_local State* starting = nullptr;

  std::function<void()> body;
  void* stack = MAP_FAILED;
  ucontext_t inside = {};
  ucontext_t outside = {};
  StackSwitchNotes notes;
  ExceptionState exceptions;
  std::exception_ptr failure;
  bool finished = false;
  bool abandoned = false;
};

Coroutine::Coroutine(std::function<void()> body) : state_(std::make_unique<State>()) {
  state_->body = std::move(body);
}

Coroutine::~Coroutine() {
  if (state_->stack == MAP_FAILED) return;
  state_->abandoned = true;
  if (!state_->finished) state_->SwitchIn();
  munmap(state_->stack, kStackBytes);
}

bool Coroutine::Resume() {
  if (state_->stack == MAP_FAILED) state_->Start();
  if (!state_->finished) state_->SwitchIn();
  ThrowIfFailed();
  return !state_->finished;
}

void Coroutine::Yield() {
  if (!state_->abandoned) state_->SwitchOut();
  if (state_->abandoned) throw StopCompute();
}

void Coroutine::ThrowIfFailed() const {
  if (state_->failure) std::rethrow_exception(state_->failure);
}

}  // namespace minispark::internal
