// Errors as PySpark's exception classes, with Spark's conditions and SQL states.
#pragma once

#include <string>
#include <vector>

#include "driver/connect/transport.h"

namespace minispark::connect {

struct Failure {
  // Of the exception that is being handled.
  static Failure Current();

  // Whether a status holds all of the message. If not, a client can fetch it by an id.
  bool is_short() const;
  Outcome AsOutcome(const std::string& id = "") const;

  std::string message;
  // Both may be empty.
  std::string condition;
  std::string sql_state;
  // The Java class by which the client chooses its own.
  std::string exception;
};

}  // namespace minispark::connect
