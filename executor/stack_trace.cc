#include "executor/stack_trace.h"

#include <absl/debugging/internal/demangle.h>
#include <absl/strings/str_format.h>
#include <backtrace.h>

#include <algorithm>
#include <array>
#include <cstring>

namespace minispark {
namespace {

constexpr int kMaxLines = 48;
constexpr int kMaxCalls = 1000;

void IgnoreError(void* /*data*/, const char* /*message*/, int /*code*/) {}

// Debug information spells out the template arguments of a function that has no symbol.
std::string_view WithoutTemplateArguments(std::string_view name) {
  return name.starts_with("operator<") || name.find("<>") != std::string_view::npos
             ? name
             : name.substr(0, name.find('<'));
}

// The standard library's ways of calling a function would fill half of a stack.
bool OnlyForwards(std::string_view name, const char* file) {
  if (name.starts_with("std::")) {
    name.remove_prefix(5);
  } else if (file == nullptr || std::strstr(file, "/c++/") == nullptr) {
    return false;
  }
  if (name.starts_with("__")) name.remove_prefix(2);
  return name.starts_with("invoke") || name.starts_with("apply");
}

class StackWriter {
 public:
  StackWriter(uintptr_t first_pc, absl::FunctionRef<void(std::string_view)> write)
      : first_pc_(first_pc), write_(write) {}

  void Run() {
    const auto on_call = [](void* self, uintptr_t pc) {
      return static_cast<StackWriter*>(self)->OnCall(pc) ? 0 : 1;
    };
    const bool cut = backtrace_simple(symbols_, 0, on_call, IgnoreError, this) != 0;
    EndRepeats();
    if (cut) write_("  ...");
  }

 private:
  bool OnCall(uintptr_t pc) {
    if (calls_ == 0 && first_pc_ != 0 && pc != first_pc_ && pc + 1 != first_pc_) return true;
    // The outermost frame has no caller.
    if (pc + 1 == 0) return true;
    if (std::exchange(pc_, pc) == pc) {
      ++repeats_;
    } else {
      EndRepeats();
      DescribeCall();
    }
    return ++calls_ < kMaxCalls && lines_ < kMaxLines;
  }

  // A place in the code has a line for each function that was inlined there.
  void DescribeCall() {
    described_ = false;
    const auto on_function = [](void* self, uintptr_t, const char* file, int line,
                                const char* name) {
      static_cast<StackWriter*>(self)->WriteFunction(name, file, line);
      return 0;
    };
    backtrace_pcinfo(symbols_, pc_, on_function, IgnoreError, this);
    if (!described_) WriteFunction(nullptr, nullptr, 0);
  }

  void WriteFunction(const char* name, const char* file, int line) {
    described_ = true;
    if (name == nullptr) {
      const auto on_symbol = [](void* out, uintptr_t, const char* symbol, uintptr_t, uintptr_t) {
        *static_cast<const char**>(out) = symbol;
      };
      backtrace_syminfo(symbols_, pc_, on_symbol, IgnoreError, static_cast<void*>(&name));
    }
    // Unlike the C++ library's, this demangler does not allocate, and drops template arguments.
    std::array<char, 1024> plain = {};
    if (name == nullptr) {
      name = "an unnamed function";
    } else if (absl::debugging_internal::Demangle(name, plain.data(), plain.size())) {
      name = plain.data();
    }
    const std::string_view shown = WithoutTemplateArguments(name);
    if (OnlyForwards(shown, file)) return;
    if (file == nullptr) return Write("  at %.200s", shown);
    Write("  at %.200s (%s:%d)", shown, file, line);
  }

  void EndRepeats() {
    if (repeats_ > 0) Write("  and %d more of that call", std::exchange(repeats_, 0));
  }

  template <class... Args>
  void Write(const absl::FormatSpec<Args...>& format, const Args&... args) {
    std::array<char, 480> line = {};
    absl::SNPrintF(line.data(), line.size(), format, args...);
    if (lines_++ < kMaxLines) write_(line.data());
  }

  const uintptr_t first_pc_;
  const absl::FunctionRef<void(std::string_view)> write_;
  backtrace_state* const symbols_ = backtrace_create_state(nullptr, 0, IgnoreError, nullptr);
  uintptr_t pc_ = 0;
  bool described_ = false;
  int calls_ = 0;
  int repeats_ = 0;
  int lines_ = 0;
};

}  // namespace

void DescribeStack(uintptr_t first_pc, absl::FunctionRef<void(std::string_view)> write) {
  StackWriter(first_pc, write).Run();
}

}  // namespace minispark
