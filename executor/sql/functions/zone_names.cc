#include "executor/sql/functions/zone_names.h"

namespace minispark::sql {
namespace {

struct Abbreviation {
  std::string_view name;
  std::string_view region;
  std::string_view legacy_offset;
};

// As Java 17 reads them in English, also where several countries share one, such as IST and BST.
constexpr Abbreviation kAbbreviations[] = {
    {"ACDT", "Australia/Adelaide", "+09:30"},
    {"ACST", "America/Rio_Branco", "+09:30"},
    {"ADT", "America/Halifax", "-03"},
    {"AEDT", "Australia/Sydney", "+11"},
    {"AEST", "Australia/Sydney", "+10"},
    {"AKDT", "America/Juneau", "-08"},
    {"AKST", "America/Juneau", "-09"},
    {"ART", "America/Argentina/Buenos_Aires", "-03"},
    {"AST", "America/Halifax", "-04"},
    {"AWST", "Australia/Perth", "+08"},
    {"BRST", "America/Sao_Paulo", "-03"},
    {"BRT", "America/Sao_Paulo", "-03"},
    {"BST", "Pacific/Bougainville", "+01"},
    {"CAT", "Africa/Maputo", "+02"},
    {"CDT", "America/Chicago", "-05"},
    {"CEST", "Europe/Paris", "+02"},
    {"CET", "Europe/Paris", "+01"},
    {"CLT", "Antarctica/Palmer", "-04"},
    {"CST", "America/Chicago", "-06"},
    {"EAT", "Africa/Nairobi", "+03"},
    {"EDT", "America/New_York", "-04"},
    {"EEST", "Europe/Bucharest", "+03"},
    {"EET", "Europe/Bucharest", "+02"},
    {"EST", "America/New_York", "-05"},
    {"GST", "Atlantic/South_Georgia", "+04"},
    {"HDT", "Pacific/Honolulu", "-10"},
    {"HKT", "Asia/Hong_Kong", "+08"},
    {"HST", "Pacific/Honolulu", "-10"},
    {"ICT", "Asia/Bangkok", "+07"},
    {"IDT", "Asia/Kolkata", "+03"},
    {"IST", "Africa/Abidjan", "+02"},
    {"JST", "Asia/Tokyo", "+09"},
    {"KST", "Asia/Seoul", "+09"},
    {"MDT", "America/Denver", "-06"},
    {"MSK", "Europe/Moscow", "+03"},
    {"MST", "America/Denver", "-07"},
    {"NDT", "America/St_Johns", "-02:30"},
    {"NST", "America/St_Johns", "-03:30"},
    {"NZDT", "Pacific/Auckland", "+13"},
    {"NZST", "Pacific/Auckland", "+12"},
    {"PDT", "America/Los_Angeles", "-07"},
    {"PKT", "Asia/Karachi", "+05"},
    {"PST", "America/Los_Angeles", "-08"},
    {"SAST", "Africa/Johannesburg", "+02"},
    {"SGT", "Asia/Singapore", "+08"},
    {"WAT", "Africa/Lagos", "+01"},
    {"WEST", "Atlantic/Canary", "+01"},
    {"WET", "Atlantic/Canary", "+00"},
    {"WIB", "Asia/Jakarta", "+07"},
};

}  // namespace

std::optional<TimeZone> ZoneOfAbbreviation(std::string_view name, bool is_legacy) {
  for (const Abbreviation& known : kAbbreviations) {
    if (known.name == name) return TimeZone::Find(is_legacy ? known.legacy_offset : known.region);
  }
  return std::nullopt;
}

}  // namespace minispark::sql
