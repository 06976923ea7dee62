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
