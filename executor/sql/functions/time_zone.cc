#include <unistd.h>

#include <climits>

#include "absl/time/time.h"
#include "common/columnar/sql_error.h"
#include "executor/sql/functions/calendar.h"
#include "executor/sql/functions/scanner.h"
#include "executor/sql/functions/text_conversion.h"

namespace minispark::sql {

struct TimeZone::Rules {
  std::string name;
  // Unset for a fixed offset.
  std::optional<absl::TimeZone> region;
  int offset_seconds = 0;
};

namespace {

// Java's three-letter names, as far as the zone database lacks them.
constexpr std::pair<std::string_view, std::string_view> kShortNames[] = {
    {"ACT", "Australia/Darwin"},
    {"AET", "Australia/Sydney"},
    {"AGT", "America/Argentina/Buenos_Aires"},
    {"ART", "Africa/Cairo"},
    {"AST", "America/Anchorage"},
    {"BET", "America/Sao_Paulo"},
    {"BST", "Asia/Dhaka"},
    {"CAT", "Africa/Harare"},
    {"CNT", "America/St_Johns"},
    {"CST", "America/Chicago"},
    {"CTT", "Asia/Shanghai"},
    {"EAT", "Africa/Addis_Ababa"},
    {"ECT", "Europe/Paris"},
    {"IET", "America/Indiana/Indianapolis"},
    {"IST", "Asia/Kolkata"},
    {"JST", "Asia/Tokyo"},
    {"MIT", "Pacific/Apia"},
    {"NET", "Asia/Yerevan"},
    {"NST", "Pacific/Auckland"},
    {"PLT", "Asia/Karachi"},
    {"PNT", "America/Phoenix"},
    {"PRT", "America/Puerto_Rico"},
    {"PST", "America/Los_Angeles"},
    {"SST", "Pacific/Guadalcanal"},
    {"VST", "Asia/Ho_Chi_Minh"}};

// Such as +1, -08:00, +0530 or UTC+01:02:03.
std::optional<int> ParseOffset(std::string_view name) {
  Scanner in{name};
  const bool prefixed = in.TakeWord("UTC") || in.TakeWord("GMT") || in.TakeWord("UT");
  if (prefixed && in.done()) return 0;
  const bool negative = in.Take('-');
  if (!negative && !in.Take('+')) return std::nullopt;
  int64_t seconds = 0;
  for (int64_t weight = 3600; weight > 0; weight /= 60) {
    const std::optional<int64_t> part = in.TakeDigits(1, 2);
    if (!part || *part > 59) return std::nullopt;
    seconds += *part * weight;
    if (in.done()) break;
    in.Take(':');
  }
  if (!in.done() || seconds > 18 * 3600) return std::nullopt;
  return negative ? -seconds : seconds;
}

// The name becomes part of a path, so it may not leave the zone database.
bool LooksLikeRegion(std::string_view name) {
  return !name.empty() && name.size() < 64 && name[0] >= 'A' && name[0] <= 'Z' &&
         name.find_first_of(std::string_view(".: \0", 4)) == std::string_view::npos;
}

std::string HostZoneName() {
  std::string name;
  if (const char* variable = std::getenv("TZ")) {
    name = variable + (*variable == ':');
  } else {
    char target[PATH_MAX];
    name.assign(target, std::max<ssize_t>(0, readlink("/etc/localtime", target, sizeof target)));
  }
  constexpr std::string_view kFolder = "zoneinfo/";
  if (const size_t at = name.find(kFolder); at != std::string::npos)
    name.erase(0, at + kFolder.size());
  return TimeZone::Find(name) ? name : "UTC";
}

absl::Time TimeOf(int64_t micros) {
  return absl::FromUnixSeconds(FloorDiv(micros, kMicrosPerSecond));
}

}  // namespace

std::optional<TimeZone> TimeZone::Find(std::string_view name) {
  TimeZone zone;
  if (name == "UTC" || name == "Z") return zone;
  Rules rules{std::string(name)};
  if (const std::optional<int> offset = name == "Etc/UTC" ? 0 : ParseOffset(name)) {
    rules.offset_seconds = *offset;
  } else {
    for (const auto& [short_name, region] : kShortNames) {
      if (name == short_name) name = region;
    }
    if (!LooksLikeRegion(name) || !absl::LoadTimeZone(std::string(name), &rules.region.emplace())) {
      return std::nullopt;
    }
  }
  zone.rules_ = std::make_shared<const Rules>(std::move(rules));
  return zone;
}

TimeZone TimeZone::Named(std::string_view name) {
  if (std::optional<TimeZone> zone = Find(PortableName(std::string(name)))) return *zone;
  throw SqlError("INVALID_TIMEZONE", "'" + std::string(name) +
                                         "' is not a time zone. Give a region such as "
                                         "Europe/Paris, or an offset such as +01:00.");
}

std::string TimeZone::PortableName(const std::string& name) {
  if (!name.empty()) return name;
  static const std::string kHost = HostZoneName();
  return kHost;
}

const std::string& TimeZone::name() const {
  static const std::string kUtc = "UTC";
  return rules_ == nullptr ? kUtc : rules_->name;
}

int TimeZone::OffsetSecondsAt(int64_t utc) const {
  if (rules_ == nullptr) return 0;
  return rules_->region ? rules_->region->At(TimeOf(utc)).offset : rules_->offset_seconds;
}

int64_t TimeZone::ToUtc(int64_t local) const {
  if (rules_ == nullptr || !rules_->region) return local - OffsetSecondsAt(0) * kMicrosPerSecond;
  const int64_t seconds = FloorDiv(local, kMicrosPerSecond);
  const absl::Time time = rules_->region->At(absl::CivilSecond(1970) + seconds).pre;
  return local + (absl::ToUnixSeconds(time) - seconds) * kMicrosPerSecond;
}

std::string TimeZone::AbbreviationAt(int64_t utc) const {
  if (rules_ != nullptr && rules_->region) return rules_->region->At(TimeOf(utc)).zone_abbr;
  return name() == "Etc/UTC" ? "UTC" : name();
}

}  // namespace minispark::sql
