#include "driver/redaction.h"

#include <gtest/gtest.h>

namespace minispark::test {
namespace {

TEST(RedactionTest, HidesWhatMayBeASecret) {
  for (const char* key :
       {"db.Password", "fs.s3a.access.key", "MY_API_KEY", "auth-token", "a.secret"}) {
    EXPECT_EQ(Redacted(key, "x"), "(redacted)") << key;
  }
  EXPECT_EQ(Redacted("db", "postgres://me:x@db.test/a"), "(redacted)");
  EXPECT_EQ(Redacted("db", "host=a password=x"), "(redacted)");
}

TEST(RedactionTest, KeepsTheRest) {
  EXPECT_EQ(Redacted("spark.master", "minispark://10.0.0.1:7077"), "minispark://10.0.0.1:7077");
  EXPECT_EQ(Redacted("sort.key", "me@mail.test"), "me@mail.test");
}

}  // namespace
}  // namespace minispark::test
