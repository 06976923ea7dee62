#pragma once

#include <absl/base/config.h>

#include <cstddef>

#if defined(ABSL_HAVE_ADDRESS_SANITIZER)
#include <sanitizer/common_interface_defs.h>
#elif defined(ABSL_HAVE_THREAD_SANITIZER)
#include <sanitizer/tsan_interface.h>
#endif

namespace minispark::internal {

// Tells a sanitizer when a thread moves to a coroutine's stack and back. Call `Entering` and
// `Leaving` just before a switch, and `Entered` and `Left` just after it.
class StackSwitchNotes {
 public:
#if defined(ABSL_HAVE_ADDRESS_SANITIZER)
  void Entering(const void* stack, size_t size) {
    __sanitizer_start_switch_fiber(&outer_frames_, stack, size);
  }
  void Entered() { __sanitizer_finish_switch_fiber(inner_frames_, &outer_stack_, &outer_size_); }
  void Leaving(bool for_good) {
    __sanitizer_start_switch_fiber(for_good ? nullptr : &inner_frames_, outer_stack_, outer_size_);
  }
  void Left() { __sanitizer_finish_switch_fiber(outer_frames_, nullptr, nullptr); }

 private:
  void* outer_frames_ = nullptr;
  void* inner_frames_ = nullptr;
  const void* outer_stack_ = nullptr;
  size_t outer_size_ = 0;
#elif defined(ABSL_HAVE_THREAD_SANITIZER)
  ~StackSwitchNotes() { __tsan_destroy_fiber(inner_); }

  // Inlined, or the sanitizer would see a call on one stack return on the other.
  [[gnu::always_inline]] void Entering(const void* /*stack*/, size_t /*size*/) {
    outer_ = __tsan_get_current_fiber();
    __tsan_switch_to_fiber(inner_, 0);
  }
  void Entered() {}
  [[gnu::always_inline]] void Leaving(bool /*for_good*/) { __tsan_switch_to_fiber(outer_, 0); }
  void Left() {}

 private:
  void* const inner_ = __tsan_create_fiber(0);
  void* outer_ = nullptr;
#else
  void Entering(const void* /*stack*/, size_t /*size*/) {}
  void Entered() {}
  void Leaving(bool /*for_good*/) {}
  void Left() {}
#endif
};

}  // namespace minispark::internal
