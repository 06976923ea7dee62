#include "common/config.h"

#include "common/spark_settings.h"
#include "common/units.h"
#include "tests/support/files.h"
#include "tests/support/matchers.h"

namespace minispark::test {
namespace {

TEST(ConfigTest, UnsetSettingsGiveTheirDefaults) {
  EXPECT_EQ(Config().Number(settings::kMaxFailures), 4);
  EXPECT_EQ(Config().Number(settings::kExecutorCores, 7), 7);
  EXPECT_TRUE(Config().Flag(settings::kReadHostLocalDisk));
  for (const Setting* setting : DeclaredSettings()) {
    if (setting->fallback.empty()) continue;
    EXPECT_TRUE(Config().Set(*setting, std::string(setting->fallback)).ok()) << setting->name;
  }
}

TEST(ConfigTest, ReadsEachKindOfValue) {
  Config config;
  ASSERT_TRUE(config.SetAssignment("spark.executor.memory=64").ok());
  ASSERT_TRUE(config.SetAssignment("spark.network.timeout=2min").ok());
  ASSERT_TRUE(config.SetAssignment("spark.shuffle.readHostLocalDisk=false").ok());
  EXPECT_EQ(config.Number(settings::kExecutorMemory), 64 * kMiB);
  EXPECT_EQ(config.Duration(settings::kNetworkTimeout), absl::Minutes(2));
  EXPECT_FALSE(config.Flag(settings::kReadHostLocalDisk));
}

TEST(ConfigTest, ReadsDays) {
  Config config;
  ASSERT_TRUE(config.Set(settings::kHistoryMaxAge, "1.5d").ok());
  EXPECT_EQ(config.Duration(settings::kHistoryMaxAge), absl::Hours(36));
  for (const char* bad : {"d", "1d2d", "1h1d", "366d"}) {
    EXPECT_THAT(config.Set(settings::kHistoryMaxAge, bad), FailsWith("a time such as")) << bad;
  }
}

TEST(ConfigTest, RefusesBadSettingsByName) {
  Config config;
  EXPECT_THAT(config.SetAssignment("spark.typo=1"), FailsWith("'spark.typo' is not supported"));
  EXPECT_THAT(config.SetAssignment("spark.task.maxFailures=0"), FailsWith("at least 1, not '0'"));
  EXPECT_THAT(config.SetAssignment("spark.executor.memory=1m"), FailsWith("at least 16.0 MiB"));
  EXPECT_THAT(config.SetAssignment("spark.shuffle.compress=maybe"), FailsWith("true or false"));
  EXPECT_THAT(config.SetAssignment("alone"), FailsWith("KEY=VALUE"));
  EXPECT_THAT(config.SetAssignment("own=two\nlines"), FailsWith("one line"));
  EXPECT_TRUE(config.values().empty());
}

TEST(ConfigTest, PassesThroughTheEnvironmentOnce) {
  Config config;
  ASSERT_TRUE(config.SetAssignment("own.key=a=b").ok());
  const auto [name, value] = config.AsVariable();
  setenv(name.c_str(), value.c_str(), /*replace=*/1);
  EXPECT_EQ(Config::TakeFromEnvironment().value().values().at("own.key"), "a=b");
  EXPECT_TRUE(Config::TakeFromEnvironment().value().values().empty());
}

TEST(ConfigTest, TheSettingsPageIsCurrent) {
  EXPECT_EQ(Contents(MINISPARK_SOURCE_DIR "/docs/settings.md"), SettingsPage())
      << "Run: build/bin/minispark settings > docs/settings.md";
}

}  // namespace
}  // namespace minispark::test
