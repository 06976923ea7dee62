#pragma once

#include <gmock/gmock.h>

#include <string>

#include "common/error.h"

namespace minispark::test {

// For an absl::Status.
MATCHER_P(FailsWith, text, std::string("is an error that says: ") + text) {
  return !arg.ok() && std::string(arg.message()).find(text) != std::string::npos;
}

// The message of the Error that `action` throws.
template <class Action>
std::string ErrorOf(Action action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "(nothing was thrown)";
}

}  // namespace minispark::test
