// A line of a text log, which may hold whatever a task wrote.

#include "common/error.h"
#include "common/logging.h"
#include "tests/fuzz/target.h"

namespace minispark::test {
namespace {

std::vector<std::string> Seeds() {
  return {FormatLogTime(0) + " crash [1.22.3] SIGSEGV", FormatLogTime(1) + " info [x] text"};
}

void Decode(std::string_view input) {
  Require(CrashReportIn(input).size() <= input.size(), "a report is a part of its log");
  const LogLine line = ParseLogLine(input);
  Require(input.ends_with(line.text), "the text ends the line");
  if (line.time.empty()) throw Error("not the logger's");
}

const bool kAdded = AddFuzzTarget("text_log", {Seeds, Decode});

}  // namespace
}  // namespace minispark::test
