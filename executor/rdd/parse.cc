#include "executor/rdd/parse.h"

#include <absl/strings/str_format.h>

#include "common/error.h"

namespace minispark::internal {

void ThrowNotANumber(std::string_view text, bool whole, std::errc why) {
  const char* problem = why == std::errc::result_out_of_range ? "is out of range"
                        : whole                               ? "is not a whole number"
                                                              : "is not a number";
  throw PermanentError(absl::StrFormat("'%s' %s.", text.substr(0, 200), problem));
}

}  // namespace minispark::internal
