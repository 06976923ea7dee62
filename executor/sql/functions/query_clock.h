#pragma once

namespace minispark::sql {

// While one lives, every `current_timestamp` and `current_date` that its thread resolves gives the
// same moment.
class QueryClock {
 public:
  QueryClock();
  QueryClock(const QueryClock&) = delete;
  QueryClock& operator=(const QueryClock&) = delete;
  ~QueryClock();

 private:
  const bool outermost_;
};

}  // namespace minispark::sql
