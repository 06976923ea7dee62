#include "common/ids.h"

#include <absl/strings/str_format.h>
#include <absl/time/clock.h>

#include <charconv>
#include <cstdlib>

namespace minispark {
namespace {

constexpr uint64_t kSuffixRange = 100'000;

}  // namespace

AppId NewAppId() {
  const absl::Time now = absl::Now();
  const uint64_t seconds = std::stoull(absl::FormatTime("%Y%m%d%H%M%S", now, absl::UTCTimeZone()));
  return seconds * kSuffixRange + absl::ToUnixMillis(now) % 1000 * 100 + RandomId() % 100;
}

std::string FormatAppId(AppId id) {
  return absl::StrFormat("app-%d-%05d", id / kSuffixRange, id % kSuffixRange);
}

std::optional<AppId> ParseAppId(std::string_view text) {
  std::string digits(text);
  std::erase_if(digits, [](char c) { return c < '0' || c > '9'; });
  AppId id = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), id);
  if (FormatAppId(id) != text) return std::nullopt;
  return id;
}

uint64_t RandomId() {
  uint64_t id = 0;
  arc4random_buf(&id, sizeof id);
  return id >> 1;
}

}  // namespace minispark
