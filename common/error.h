#pragma once

#include <stdexcept>

namespace minispark {

// What the public API throws. The message names the place, the cause and, if there is one, the
// remedy.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// An error that another attempt would meet again, so the task is not retried.
class PermanentError : public Error {
 public:
  using Error::Error;
};

// What an action throws when its job is cancelled.
class Cancelled : public Error {
 public:
  using Error::Error;
};

}  // namespace minispark
