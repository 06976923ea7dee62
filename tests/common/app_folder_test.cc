#include "common/app_folder.h"

#include <absl/time/clock.h>
#include <gmock/gmock.h>

#include "common/state_dir.h"
#include "common/status.h"
#include "tests/support/files.h"

namespace minispark::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

class AppFolderTest : public testing::Test {
 protected:
  AppFolderTest() { setenv("MINISPARK_STATE_DIR", state_.path().c_str(), 1); }
  ~AppFolderTest() override { unsetenv("MINISPARK_STATE_DIR"); }

  AppFolder Start(AppId app, const std::string& max_age) const {
    Config config;
    ThrowIfError(config.Set(settings::kHistoryMaxAge, max_age));
    AppFolder folder = ValueOrThrow(AppFolder::Hold(app, config));
    for (const char* name :
         {"events", "events.12", "driver.log", "executor-10.log", "executor-10.log.2"}) {
      Write(app, name);
    }
    return folder;
  }

  std::string Write(AppId app, const std::string& name) const {
    return state_.Write("apps/" + FormatAppId(app) + "/" + name, "text");
  }

  static std::vector<AppId> LeftAfterDays(double days) {
    RemoveExpiredApps(absl::Now() + absl::Hours(24 * days));
    std::vector<AppId> apps;
    for (const std::string& name : NamesIn(AppsDir())) apps.push_back(ParseAppId(name).value_or(0));
    return apps;
  }

  const TempDir state_;
};

TEST_F(AppFolderTest, EachApplicationExpiresAtItsOwnAge) {
  Start(1, "1d");
  Start(2, "100d");
  Start(3, "0");
  Write(4, "events");
  Write(4, "stderr");
  state_.Write("apps/" + FormatAppId(4) + "/stdout", "");
  EXPECT_THAT(LeftAfterDays(0.9), ElementsAre(1, 2, 3, 4));
  EXPECT_THAT(LeftAfterDays(1.1), ElementsAre(2, 3, 4));
  EXPECT_THAT(LeftAfterDays(31), ElementsAre(2, 3));
  EXPECT_THAT(LeftAfterDays(9999), ElementsAre(3));
}

TEST_F(AppFolderTest, ARunningApplicationStaysUntilItsLastHolderLetsGo) {
  std::optional<AppFolder> driver = Start(1, "1d");
  std::optional<AppFolder> worker = Start(1, "1d");
  driver.reset();
  EXPECT_THAT(LeftAfterDays(2), ElementsAre(1));
  worker.reset();
  EXPECT_THAT(LeftAfterDays(2), IsEmpty());
}

TEST_F(AppFolderTest, AKilledApplicationAgesFromItsLastLine) {
  Start(1, "1d");
  const auto now = std::filesystem::file_time_type::clock::now();
  std::filesystem::last_write_time(AppDir(1), now - std::chrono::days(5));
  EXPECT_THAT(LeftAfterDays(0.5), ElementsAre(1));
}

TEST_F(AppFolderTest, LeavesAllThatIsNotItsOwn) {
  Start(1, "1d");
  for (const char* name : {"out/events", "driver.log.bak", "stdout"}) Write(1, name);
  const std::string linked = state_.Write("elsewhere/events", "mine");
  std::filesystem::create_directory_symlink(state_ / "elsewhere", AppDir(2));
  const std::string beside = state_.Write("apps/results/events", "mine");

  LeftAfterDays(999);
  EXPECT_THAT(NamesIn(AppDir(1)), ElementsAre("driver.log.bak", "out", "stdout"));
  EXPECT_THAT(NamesIn(AppDir(1) / "out"), ElementsAre("events"));
  EXPECT_EQ(Contents(linked), "mine");
  EXPECT_EQ(Contents(beside), "mine");
}

}  // namespace
}  // namespace minispark::test
