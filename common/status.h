#pragma once

#include <absl/status/status.h>
#include <absl/status/statusor.h>
#include <absl/strings/str_format.h>

#include <cerrno>
#include <string>
#include <utility>

#include "common/error.h"

#define MS_RETURN_IF_ERROR(expression)                                            \
  do {                                                                            \
    if (absl::Status ms_status = (expression); !ms_status.ok()) return ms_status; \
  } while (false)

#define MS_CONCAT_INNER(a, b) a##b
#define MS_CONCAT(a, b) MS_CONCAT_INNER(a, b)
// NOLINTBEGIN(bugprone-macro-parentheses): `target` may be a declaration.
#define MS_ASSIGN_OR_RETURN(target, expression)                                             \
  auto MS_CONCAT(ms_result, __LINE__) = (expression);                                       \
  if (!MS_CONCAT(ms_result, __LINE__).ok()) return MS_CONCAT(ms_result, __LINE__).status(); \
  target = *std::move(MS_CONCAT(ms_result, __LINE__))
// NOLINTEND(bugprone-macro-parentheses)

namespace minispark {

inline std::string MessageOf(const absl::Status& status) { return std::string(status.message()); }

// "Cannot <action> <subject>: <what errno says>", and for a full disk what to do.
inline absl::Status ErrnoError(const char* action, const std::string& subject, int code = errno) {
  absl::Status error = absl::ErrnoToStatus(code, absl::StrFormat("Cannot %s %s", action, subject));
  if (code != ENOSPC && code != EDQUOT) return error;
  return {error.code(), MessageOf(error) + ". Make room there, or use another disk"};
}

// The same code, with `context` before the message.
inline absl::Status WithContext(const std::string& context, const absl::Status& status) {
  return {status.code(), absl::StrFormat("%s: %s", context, status.message())};
}

// For the public API and the row loops, where errors are exceptions.
inline void ThrowIfError(const absl::Status& status) {
  if (!status.ok()) throw Error(MessageOf(status));
}

template <class T>
T ValueOrThrow(absl::StatusOr<T> result) {
  ThrowIfError(result.status());
  return *std::move(result);
}

// For a task's input, which another attempt would find just as broken.
template <class T>
T InputOrThrow(absl::StatusOr<T> result) {
  if (absl::IsDataLoss(result.status()) || absl::IsFailedPrecondition(result.status())) {
    throw PermanentError(MessageOf(result.status()));
  }
  return ValueOrThrow(std::move(result));
}

}  // namespace minispark
