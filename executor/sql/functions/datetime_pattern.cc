#include <array>
#include <ctime>
#include <span>
#include <vector>

#include "common/columnar/sql_error.h"
#include "common/config.h"
#include "common/letters.h"
#include "common/sql_settings.h"
#include "executor/sql/functions/calendar.h"
#include "executor/sql/functions/legacy_patterns.h"
#include "executor/sql/functions/scanner.h"
#include "executor/sql/functions/text_conversion.h"
#include "executor/sql/functions/zone_names.h"

namespace minispark::sql {
namespace {

// A run of one letter, a bracket of an optional section, or with the letter 0 some plain text.
struct Step {
  char letter = 0;
  size_t count = 0;
  std::string text;
  bool is_number = false;
};

bool IsNumber(const Step& step) {
  if (std::string_view("MLQq").find(step.letter) != std::string_view::npos) return step.count <= 2;
  return std::string_view("yDdFHkKhmsSYwWu").find(step.letter) != std::string_view::npos;
}

constexpr size_t kMaxSectionDepth = 32;
constexpr std::string_view kEras[] = {"BC", "AD"};
constexpr std::string_view kLongEras[] = {"Before Christ", "Anno Domini"};
constexpr std::string_view kHalves[] = {"AM", "PM"};
constexpr std::string_view kQuarters[] = {"1st quarter", "2nd quarter", "3rd quarter",
                                          "4th quarter"};

// 0 for a letter that Spark does not have.
size_t LongestRunOf(char letter, bool is_legacy) {
  if (is_legacy) {
    if (std::string_view("GyYMLwWDdFEuaHkKhmsSzZ").find(letter) != std::string_view::npos)
      return 19;
    return letter == 'X' ? 3 : 0;
  }
  constexpr std::pair<std::string_view, size_t> kRuns[] = {
      {"aF", 1}, {"dHkKhmsV", 2}, {"D", 3}, {"GMLQqEzO", 4}, {"XxZ", 5}, {"y", 6}, {"S", 9}};
  for (const auto& [letters, longest] : kRuns) {
    if (letters.find(letter) != std::string_view::npos) return longest;
  }
  return 0;
}

[[noreturn]] void ThrowBadPattern(std::string_view pattern, const char* subclass,
                                  const std::string& cause) {
  throw SqlError(std::string("INVALID_DATETIME_PATTERN.") + subclass,
                 "The datetime pattern '" + std::string(pattern) + "' " + cause + ".");
}

// What follows an opening quote. Two quotes stand for one, inside and outside.
std::optional<std::string> TakeQuoted(Scanner& in) {
  if (in.Take('\'')) return "'";
  for (std::string text;; text += '\'') {
    const size_t close = in.rest.find('\'');
    if (close == std::string_view::npos) return std::nullopt;
    text += in.rest.substr(0, close);
    in.rest.remove_prefix(close + 1);
    if (!in.Take('\'')) return text;
  }
}

std::vector<Step> StepsOf(std::string_view pattern, bool is_legacy) {
  std::vector<Step> steps;
  size_t depth = 0;
  for (Scanner in{pattern}; !in.done();) {
    Step step{in.rest[0], 1};
    in.rest.remove_prefix(1);
    if (step.letter == '\'') {
      const std::optional<std::string> text = TakeQuoted(in);
      if (!text) ThrowBadPattern(pattern, "WITH_SUGGESTION", "lacks a closing quote");
      step = {0, 0, *text};
    } else if (!is_legacy && (step.letter == '[' || step.letter == ']')) {
      depth += step.letter == '[' ? 1 : -1;
      if (depth > kMaxSectionDepth) {
        ThrowBadPattern(pattern, "WITH_SUGGESTION",
                        "has an unmatched ']', or over 32 levels of them");
      }
    } else if (LowerAscii(step.letter) >= 'a' && LowerAscii(step.letter) <= 'z') {
      while (in.Take(step.letter)) ++step.count;
      const size_t longest = LongestRunOf(step.letter, is_legacy);
      if (step.count > longest) {
        ThrowBadPattern(pattern, longest == 0 ? "ILLEGAL_CHARACTER" : "LENGTH",
                        "may not have '" + std::string(step.count, step.letter) +
                            "'. Put plain letters in single quotes");
      }
      if (is_legacy && std::string_view("GaZ").find(step.letter) != std::string_view::npos)
        step.count = 1;
    } else {
      step = {0, 0, std::string(1, step.letter)};
    }
    step.is_number = IsNumber(step);
    steps.push_back(std::move(step));
  }
  return steps;
}

std::string_view NameFor(const Step& step, std::string_view name) {
  return step.count >= 4 ? name : name.substr(0, 3);
}

void PrintOffset(const Step& step, int offset, std::string& out) {
  const bool localized = step.letter == 'O' || (step.letter == 'Z' && step.count == 4);
  if (localized) out += "GMT";
  if (offset == 0 && localized) return;
  if (offset == 0 && (step.letter == 'X' || (step.letter == 'Z' && step.count == 5))) {
    return void(out += 'Z');
  }
  out += offset < 0 ? '-' : '+';
  offset = std::abs(offset);
  const bool brief = step.count == 1 && step.letter != 'Z';
  const bool colon = localized || step.count == 5 || (step.count == 3 && step.letter != 'Z');
  PrintPadded(offset / 3600, brief && localized ? 1 : 2, out);
  const auto print_part = [&](int part) {
    if (colon) out += ':';
    PrintPadded(part, 2, out);
  };
  if (!brief || offset % 3600 != 0) print_part(offset / 60 % 60);
  if (step.count >= 4 && offset % 60 != 0) print_part(offset % 60);
}

struct Moment {
  int64_t days;
  CivilDate date;
  int64_t time;
};

// Weeks start on Sunday, and the first of a year is the one that has January 1.
int64_t SaturdayOfWeek(int64_t days) { return days + 6 - (WeekdayOf(days) + 1) % 7; }

int64_t NumberOf(char letter, const Moment& at) {
  const int64_t hour = at.time / kMicrosPerHour;
  switch (letter) {
    case 'M':
    case 'L':
      return at.date.month;
    case 'Q':
    case 'q':
      return (at.date.month + 2) / 3;
    case 'd':
      return at.date.day;
    case 'D':
      return DayOfYear(at.days);
    case 'F':
      return (at.date.day - 1) % 7 + 1;
    case 'u':
      return WeekdayOf(at.days) + 1;
    case 'w':
      return (DayOfYear(SaturdayOfWeek(at.days)) - 1) / 7 + 1;
    case 'W':
      return (at.date.day + SaturdayOfWeek(at.days) - at.days - 1) / 7 + 1;
    case 'H':
      return hour;
    case 'k':
      return (hour + 23) % 24 + 1;
    case 'K':
      return hour % 12;
    case 'h':
      return (hour + 11) % 12 + 1;
    case 'm':
      return at.time / kMicrosPerMinute % 60;
    default:
      return at.time / kMicrosPerSecond % 60;
  }
}

void PrintYear(const Step& step, int year, std::string& out) {
  if (step.count == 2) return PrintPadded(std::abs(year) % 100, 2, out);
  if (year < 0) out += '-';
  if (step.count == 4 && year > 9999) out += '+';
  PrintPadded(std::abs(year), step.count, out);
}

// For printing: plain text with gaps for numbers of two digits, and then a step of another kind.
struct Stretch {
  struct Gap {
    size_t at;
    char letter;
  };

  std::string text;
  std::vector<Gap> gaps;
  // With the letter 0 if there is none.
  Step last;
};

std::vector<Stretch> StretchesOf(std::span<const Step> steps) {
  std::vector<Stretch> stretches;
  for (const Step& step : steps) {
    if (stretches.empty() || stretches.back().last.letter != 0) stretches.emplace_back();
    Stretch& stretch = stretches.back();
    if (step.letter == 0 || step.letter == '[' || step.letter == ']') {
      stretch.text += step.text;
    } else if (step.is_number && step.count == 2 &&
               std::string_view("yYDS").find(step.letter) == std::string_view::npos) {
      stretch.gaps.push_back({stretch.text.size(), step.letter});
      stretch.text += "00";
    } else {
      stretch.last = step;
    }
  }
  return stretches;
}

// Reads a text by the steps. It is copied before an optional section, to go back if that fails.
class PatternReader {
 public:
  PatternReader(std::string_view text, bool is_legacy) : in_{text}, is_legacy_(is_legacy) {
    fields_.fill(kUnset);
  }

  // Up to the bracket that closes the section, or the end.
  bool Read(std::span<const Step> steps) {
    for (size_t i = 0; i < steps.size() && steps[i].letter != ']'; ++i) {
      if (steps[i].letter != '[') {
        if (!ReadStep(steps.subspan(i))) return false;
        continue;
      }
      if (PatternReader attempt = *this; attempt.Read(steps.subspan(i + 1))) *this = attempt;
      for (int depth = 1; depth > 0 && ++i < steps.size();) {
        depth += (steps[i].letter == '[') - (steps[i].letter == ']');
      }
    }
    return true;
  }

  std::optional<ParsedTime> Finish() const {
    const std::optional<int32_t> days = Days();
    const std::optional<int64_t> hour = Hour();
    if (is_legacy_ && days && Has('d') && Get('E', WeekdayOf(*days)) != WeekdayOf(*days))
      return std::nullopt;
    if ((!in_.done() && !is_legacy_) || !days || !hour || Get('m', 0) > 59 || Get('s', 0) > 59)
      return std::nullopt;
    const std::optional<int64_t> local =
        MicrosOf(*days, *hour * kMicrosPerHour + Get('m', 0) * kMicrosPerMinute +
                            Get('s', 0) * kMicrosPerSecond + Get('S', 0));
    if (!local) return std::nullopt;
    return ParsedTime{*local, zone_};
  }

 private:
  static constexpr int32_t kUnset = INT32_MIN;

  bool Has(char letter) const { return fields_[letter - 'A'] != kUnset; }
  int32_t Get(char letter, int32_t otherwise) const {
    return Has(letter) ? fields_[letter - 'A'] : otherwise;
  }
  bool Set(char letter, std::optional<int64_t> number) {
    if (number) fields_[(letter == 'L' ? 'M' : letter) - 'A'] = static_cast<int32_t>(*number);
    return number.has_value();
  }

  std::optional<int32_t> Days() const {
    const int32_t year = Get('G', 1) == 0 ? 1 - Get('y', 1970) : Get('y', 1970);
    if (!Has('D')) return ValidDays(year, Get('M', 1), Get('d', 1));
    const CivilDate date = CivilOf(DaysOf(year, 1, Get('D', 1)));
    if (date.year != year || Get('M', date.month) != date.month || Get('d', date.day) != date.day) {
      return std::nullopt;
    }
    return ValidDays(year, date.month, date.day);
  }

  std::optional<int64_t> Hour() const {
    if (Get('H', 0) > 23 || Get('K', 0) > 11 || Get('k', 1) < 1 || Get('k', 1) > 24 ||
        Get('h', 1) < 1 || Get('h', 1) > 12) {
      return std::nullopt;
    }
    if (!Has('H') && !Has('k')) return Get('K', Get('h', 0) % 12) + 12 * Get('a', 0);
    const int32_t hour = Get('H', Get('k', 0) % 24);
    if (Get('a', hour / 12) != hour / 12) return std::nullopt;
    return hour;
  }

  // `steps` starts with the one to read.
  bool ReadStep(std::span<const Step> steps) {
    const Step& step = steps[0];
    if (step.letter == 0) return in_.TakeWord(step.text);
    if (is_legacy_) {
      while (in_.Take(' ') || in_.Take('\t')) {
      }
      if (step.is_number) return ReadLegacyNumber(steps);
    }
    if (step.letter == 'S') return in_.at_digit() && Set('S', in_.TakeFraction(step.count));
    if (step.is_number) return ReadNumber(steps);
    switch (step.letter) {
      case 'G':
        return ReadName(step, step.count == 4 ? kLongEras : kEras);
      case 'M':
      case 'L':
        return ReadName(step, kMonthNames, 1);
      case 'E':
        return ReadName(step, kDayNames);
      case 'a':
        return ReadName(step, kHalves);
      default:
        return ReadZone(step);
    }
  }

  bool ReadNumber(std::span<const Step> steps) {
    const Step& step = steps[0];
    const bool year = step.letter == 'y';
    if (year && step.count == 2) {
      const std::optional<int64_t> digits = in_.TakeDigits(2, 2);
      return digits && Set('y', 2000 + *digits);
    }
    const size_t before = in_.rest.size();
    const bool negative = year && in_.TakeSign();
    const bool grows = step.count == 1 || step.letter == 'D' ||
                       (year && (step.count == 3 || in_.rest.size() != before));
    size_t most = step.count;
    if (grows) {
      // It leaves enough digits for the numbers that follow without a gap.
      size_t digits = std::min(in_.rest.find_first_not_of("0123456789"), in_.rest.size());
      for (size_t i = 1; i < steps.size() && steps[i].is_number; ++i) {
        digits -= std::min(digits, steps[i].count);
      }
      most = std::clamp<size_t>(digits, step.count, 9);
    }
    const std::optional<int64_t> number = in_.TakeDigits(step.count, most);
    return number && Set(step.letter, negative ? -*number : *number);
  }

  // The count of letters matters only right before another number.
  bool ReadLegacyNumber(std::span<const Step> steps) {
    const Step& step = steps[0];
    if (step.letter == 'Y' || step.letter == 'w' || step.letter == 'W' || step.letter == 'F')
      ThrowUnsupported("parsing by weeks, with the pattern letters Y, w, W or F");
    const bool abuts = steps.size() > 1 && steps[1].is_number;
    const size_t before = in_.rest.size();
    const std::optional<int64_t> number =
        in_.TakeDigits(1, abuts ? std::min<size_t>(step.count, 9) : 9);
    if (!number) return false;
    if (step.letter == 'S') return *number < 1000 && Set('S', *number * 1000);
    if (step.letter == 'u') return Set('E', *number - 1);
    if (step.letter != 'y' || step.count > 2 || before - in_.rest.size() != 2)
      return Set(step.letter, number);
    // Two digits are of the 100 years that began 80 years ago.
    const int64_t first = CivilOf(std::time(nullptr) / 86'400).year - 80;
    return Set('y', first + FloorMod(*number - first, 100));
  }

  bool ReadName(const Step& step, std::span<const std::string_view> names, int first = 0) {
    for (size_t i = 0; i < names.size(); ++i) {
      if (is_legacy_ ? in_.TakeWord(names[i]) || in_.TakeWord(names[i].substr(0, 3))
                     : in_.TakeWord(NameFor(step, names[i])))
        return Set(step.letter, first + i);
    }
    return false;
  }

  bool ReadZone(const Step& step) {
    const bool named = step.letter == 'V' || step.letter == 'z' || step.letter == 'O' ||
                       (step.letter == 'Z' && (step.count == 4 || is_legacy_));
    size_t size = 0;
    while (size < in_.rest.size()) {
      const char letter = in_.rest[size];
      const bool in_offset = IsDigit(letter) || letter == ':' || letter == '+' || letter == '-';
      const bool in_name =
          std::isalpha(static_cast<uint8_t>(letter)) || letter == '/' || letter == '_';
      if (!in_offset && !(named && in_name) && !(size == 0 && letter == 'Z')) break;
      ++size;
    }
    const std::string_view name = in_.rest.substr(0, size);
    zone_ = step.letter == 'z' || is_legacy_ ? ZoneOfAbbreviation(name, is_legacy_) : std::nullopt;
    if (!zone_) zone_ = TimeZone::Find(name);
    in_.rest.remove_prefix(size);
    return zone_.has_value();
  }

  Scanner in_;
  bool is_legacy_;
  std::array<int32_t, 'z' - 'A' + 1> fields_;
  std::optional<TimeZone> zone_;
};

}  // namespace

struct DatetimePattern::Steps {
  std::vector<Step> all;
  bool is_legacy = false;
  bool has_era = false;
  std::vector<Stretch> stretches;
};

std::string PatternPrefix(const Config& config) {
  const bool is_legacy = SameLetters(config.Text(settings::kTimeParserPolicy), "LEGACY");
  return std::string(is_legacy ? kLegacyPrefix : "");
}

DatetimePattern::DatetimePattern(std::string_view pattern) {
  const bool is_legacy = pattern.starts_with(kLegacyPrefix);
  Steps steps{StepsOf(pattern.substr(is_legacy ? kLegacyPrefix.size() : 0), is_legacy), is_legacy};
  for (const Step& step : steps.all) steps.has_era |= step.letter == 'G';
  steps.stretches = StretchesOf(steps.all);
  steps_ = std::make_shared<const Steps>(std::move(steps));
}

void DatetimePattern::Print(int64_t utc, const TimeZone& zone, std::string& out) const {
  const int offset = zone.OffsetSecondsAt(utc);
  const int64_t local = utc + offset * kMicrosPerSecond;
  const int64_t days = FloorDiv(local, kMicrosPerDay);
  const Moment at{days, CivilOf(days), FloorMod(local, kMicrosPerDay)};
  const int year = at.date.year;
  for (const auto& [text, gaps, step] : steps_->stretches) {
    const size_t begin = out.size();
    if (!text.empty()) out += text;
    for (const Stretch::Gap& gap : gaps)
      WriteTwoDigits(NumberOf(gap.letter, at), &out[begin + gap.at]);
    const char letter = step.letter;
    if (letter == 0) break;
    if (letter == 'y') {
      PrintYear(step, steps_->has_era && year < 1 ? 1 - year : year, out);
    } else if (letter == 'Y') {
      PrintYear(step, CivilOf(SaturdayOfWeek(days)).year, out);
    } else if (letter == 'S' && steps_->is_legacy) {
      PrintPadded(at.time % kMicrosPerSecond / 1000, step.count, out);
    } else if (letter == 'S') {
      PrintPadded(at.time % kMicrosPerSecond * 1000, 9, out);
      out.resize(out.size() - (9 - step.count));
    } else if (step.is_number) {
      PrintPadded(NumberOf(letter, at), step.count, out);
    } else if (letter == 'M' || letter == 'L') {
      out += NameFor(step, kMonthNames[at.date.month - 1]);
    } else if (letter == 'Q' || letter == 'q') {
      const std::string_view quarter = kQuarters[NumberOf(letter, at) - 1];
      out += step.count == 4 ? std::string(quarter) : std::string{'Q', quarter[0]};
    } else if (letter == 'E') {
      out += NameFor(step, kDayNames[WeekdayOf(days)]);
    } else if (letter == 'G') {
      out += (step.count == 4 ? kLongEras : kEras)[year >= 1];
    } else if (letter == 'a') {
      out += kHalves[at.time >= 12 * kMicrosPerHour];
    } else if (letter == 'V' || letter == 'z') {
      out += letter == 'V' ? zone.name() : zone.AbbreviationAt(utc);
    } else {
      PrintOffset(step, offset, out);
    }
  }
}

std::optional<ParsedTime> DatetimePattern::Parse(std::string_view text) const {
  PatternReader reader(text, steps_->is_legacy);
  return reader.Read(steps_->all) ? reader.Finish() : std::nullopt;
}

}  // namespace minispark::sql
