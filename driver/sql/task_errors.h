#pragma once

#include "common/columnar/sql_error.h"

namespace minispark::sql {

// Gives `run()`, which runs jobs. A task's SqlError is thrown as one again, without the task's
// place that the scheduler has put before its message.
template <class Run>
auto WithSqlErrors(Run run) {
  try {
    return run();
  } catch (const Error& error) {
    const std::string text = error.what();
    const std::string mark = " failed: [";
    const size_t begin = text.find(mark);
    const size_t end = text.find("] ", begin);
    if (end == std::string::npos) throw;
    throw SqlError(text.substr(begin + mark.size(), end - begin - mark.size()),
                   text.substr(end + 2));
  }
}

}  // namespace minispark::sql
