#pragma once

#include <string>

#include "common/error.h"

namespace minispark::sql {

// An error with one of Spark's conditions, such as "DIVIDE_BY_ZERO". Its text starts with that in
// brackets, which is how the condition gets from a task to the driver.
class SqlError : public PermanentError {
 public:
  SqlError(const std::string& condition, const std::string& message)
      : PermanentError("[" + condition + "] " + message) {}

  std::string condition() const {
    const std::string text = what();
    return text.substr(1, text.find(']') - 1);
  }
};

// `feature` completes "minispark does not support ...".
[[noreturn]] inline void ThrowUnsupported(const std::string& feature) {
  throw SqlError("UNSUPPORTED_FEATURE", "minispark does not support " + feature + ".");
}

}  // namespace minispark::sql
