#include "driver/event_log.h"

#include <google/protobuf/stubs/logging.h>
#include <google/protobuf/text_format.h>

#include "common/status.h"
#include "tests/fuzz/target.h"

namespace minispark::test {
namespace {

std::vector<std::string> Seeds() {
  ByteWriter out;
  out.Append("minispark events 1\n");
  for (const char* text :
       {"app_started { id: 7 name: 'job' master: 'local' }", "executor_added { cores: 2 }",
        "job_started { name: 'Count' }", "stage_started { stage: 1 partitions: 2 parents: 0 }",
        "task_started { launch { task: 1 stage: 1 } }",
        "task_ended { task: 1 metrics { run_micros: 5 input_bytes: 9 } }",
        "task_started { launch { task: 2 stage: 1 partition: 1 } }",
        "task_ended { task: 2 outcome: FAILED error: 'no' }", "executor_removed { reason: 'gone' }",
        "stage_ended { stage: 1 }", "job_ended { error: 'no' }", "app_ended { state: FAILED }"}) {
    proto::Event event;
    Require(google::protobuf::TextFormat::ParseFromString(text, &event), "the seed parses");
    event.set_unix_micros(1'700'000'000'000'000 + out.size());
    out.PutText(event.SerializeAsString());
  }
  return {std::string(out.view())};
}

void Decode(std::string_view input) {
  const google::protobuf::LogSilencer no_complaints_about_utf8;
  const std::string path = AsFile(input);
  int events = 0;
  const auto count = [&](const proto::Event&) { ++events; };
  const uint64_t end = ValueOrThrow(ReadEventLog(path, 0, count));
  Require(end <= input.size(), "reading stays within the file");
  events = 0;
  Require(ReadEventLog(path, end, count).value() == end && events == 0,
          "a follower sees no event twice");
  if (end < input.size()) throw Error("cut short");
}

const bool kAdded = AddFuzzTarget("event_log", {Seeds, Decode});

}  // namespace
}  // namespace minispark::test
