#include "driver/event_log.h"

#include "common/status.h"
#include "tests/support/files.h"
#include "tests/support/matchers.h"

namespace minispark::test {
namespace {

using testing::ElementsAre;

class EventLogTest : public testing::Test {
 protected:
  void Append(const std::string& name) {
    proto::Event event;
    event.mutable_job_started()->set_name(name);
    writer_->Append(event);
    writer_->Flush();
  }

  absl::StatusOr<uint64_t> Read(const std::string& path, uint64_t offset = 0) {
    names_.clear();
    return ReadEventLog(path, offset, [this](const proto::Event& event) {
      names_.push_back(event.job_started().name());
    });
  }

  const TempDir dir_;
  const std::string path_ = dir_ / "events";
  std::optional<EventLogWriter> writer_ = ValueOrThrow(EventLogWriter::Create(path_));
  std::vector<std::string> names_;
};

TEST_F(EventLogTest, ACutTailEndsTheLogAndReadingResumesThere) {
  Append("first");
  const size_t first_end = Contents(path_).size();
  const std::string second(200, 's');
  Append(second);
  const std::string whole = Contents(path_);
  for (size_t size = first_end; size < whole.size(); ++size) {
    ASSERT_EQ(Read(dir_.Write("cut", whole.substr(0, size))).value(), first_end);
    ASSERT_THAT(names_, ElementsAre("first"));
  }
  EXPECT_EQ(Read(path_, first_end).value(), whole.size());
  EXPECT_THAT(names_, ElementsAre(second));
}

TEST_F(EventLogTest, ReadsARecordLargerThanItsBuffer) {
  const std::vector<std::string> names = {"before", std::string(3 << 20, 'x'), "after"};
  for (const std::string& name : names) Append(name);
  ASSERT_TRUE(Read(path_).ok());
  EXPECT_TRUE(names_ == names);
}

// Every field is set by reflection, so a new one that the writer does not know fails this.
void SetAllNumbers(int64_t value, google::protobuf::Message& message) {
  for (int i = 0; i < message.GetDescriptor()->field_count(); ++i) {
    const auto* field = message.GetDescriptor()->field(i);
    if (field->type() == google::protobuf::FieldDescriptor::TYPE_INT32) {
      message.GetReflection()->SetInt32(&message, field, static_cast<int>(value ^ i));
    } else {
      message.GetReflection()->SetInt64(&message, field, value ^ i);
    }
  }
}

TEST_F(EventLogTest, TaskEventsReadBackAndReachTheObserverWithEveryField) {
  Lines expected;
  Lines observed;
  const auto without_time = [](proto::Event event) {
    EXPECT_GT(event.unix_micros(), 0);
    event.clear_unix_micros();
    return event.DebugString();
  };
  writer_->Observe([&](const proto::Event& event) { observed.push_back(without_time(event)); });
  for (int bits = 0; bits < 64; ++bits) {
    const auto value = static_cast<int64_t>(uint64_t{1} << bits);
    proto::Event event;
    SetAllNumbers(value, *event.mutable_task_started()->mutable_launch());
    event.mutable_task_started()->set_executor(bits);
    writer_->AppendTaskStarted(event.task_started().launch(), bits);
    expected.push_back(event.DebugString());

    proto::TaskReport report;
    report.set_task(value);
    SetAllNumbers(value, *report.mutable_metrics());
    writer_->AppendTaskEnded(report, bits);
    event.mutable_task_ended()->set_task(value);
    *event.mutable_task_ended()->mutable_metrics() = report.metrics();
    expected.push_back(event.DebugString());
  }
  writer_->Flush();
  Lines read;
  ASSERT_TRUE(
      ReadEventLog(path_, 0, [&](const auto& event) { read.push_back(without_time(event)); }).ok());
  EXPECT_EQ(read, expected);
  EXPECT_EQ(observed, expected);
}

TEST_F(EventLogTest, OnlyAStormOfWritesIsPutOff) {
  writer_->Flush();
  int writes = 0;
  for (proto::Event event; !writer_->has_unwritten() && writes < 100'000; ++writes) {
    writer_->Append(event);
    writer_->FlushUnlessBusy();
  }
  EXPECT_GT(writes, 32);
  EXPECT_TRUE(writer_->has_unwritten());
}

TEST_F(EventLogTest, RefusesANewerVersionAndOtherFiles) {
  EXPECT_THAT(Read(dir_.Write("a", "minispark events 2\n")).status(), FailsWith("newer minispark"));
  EXPECT_THAT(Read(dir_.Write("b", std::string(40, 'x'))).status(), FailsWith("not an event log"));
}

TEST_F(EventLogTest, IsLockedWhileItsWriterLives) {
  EXPECT_TRUE(IsLocked(path_));
  writer_.reset();
  EXPECT_FALSE(IsLocked(path_));
}

}  // namespace
}  // namespace minispark::test
