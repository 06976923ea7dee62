#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <type_traits>
#include <vector>

namespace minispark {

class Context;

// The program's arguments, without its name. Asking for one that is missing or malformed throws an
// Error that says so.
class Args {
 public:
  explicit Args(const std::vector<std::string>& values) : values_(&values) {}

  const std::string& operator[](size_t index) const;
  int64_t Int(size_t index) const;
  double Double(size_t index) const;

  size_t size() const { return values_->size(); }
  bool empty() const { return values_->empty(); }
  auto begin() const { return values_->begin(); }
  auto end() const { return values_->end(); }

 private:
  const std::vector<std::string>* values_;
};

namespace internal {
int RunDriver(int argc, char** argv, const std::function<int(Context&, Args)>& driver);
}

// Call it first in `main`, and return what it returns.
//
// In the driver it calls `driver(context, args)`, which may return an exit code. What that throws
// is printed, and gives code 1. Executors are this same program, and in them `Run` never returns:
// code before it runs in each of them, and globals set after it are not set there.
template <class Driver>
int Run(int argc, char** argv, Driver driver) {
  return internal::RunDriver(argc, argv, [&](Context& context, Args args) {
    if constexpr (std::is_void_v<std::invoke_result_t<Driver&, Context&, Args>>) {
      driver(context, args);
      return 0;
    } else {
      return static_cast<int>(driver(context, args));
    }
  });
}

}  // namespace minispark
