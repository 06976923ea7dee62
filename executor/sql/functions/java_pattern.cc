#include "executor/sql/functions/java_pattern.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_format.h>
#include <unicode/uchar.h>
#include <unicode/uniset.h>
#include <unicode/uset.h>
#include <unicode/utf16.h>

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "common/columnar/sql_error.h"
#include "executor/sql/functions/scanner.h"
#include "executor/sql/functions/utf8.h"

namespace minispark::sql {
namespace {

using CharSet = icu::UnicodeSet;
using View = std::string_view;

constexpr int kMostClassLevels = 100;
constexpr View kWideLineEnds[] = {"\u0085", "\u2028", "\u2029"};

// Each class is in ICU's syntax: as it is by default, and under the flag U.
struct NamedClass {
  View name;
  const char* plain;
  const char* unicode;
};

constexpr NamedClass kClasses[] = {
    {"Alnum", "[a-zA-Z0-9]", "[[:Alphabetic:][:Nd:]]"},
    {"Alpha", "[a-zA-Z]", "[:Alphabetic:]"},
    {"ASCII", R"([\x00-\x7F])", R"([\x00-\x7F])"},
    {"Blank", R"([\x20\t])", "[:blank:]"},
    {"Cntrl", R"([\x00-\x1F\x7F])", "[:Cc:]"},
    {"Digit", "[0-9]", "[:Nd:]"},
    {"Graph", R"([\x21-\x7E])", "[:graph:]"},
    {"Lower", "[a-z]", "[:Lowercase:]"},
    {"Print", R"([\x20-\x7E])", "[:print:]"},
    {"Punct", R"([\x21-\x2F\x3A-\x40\x5B-\x60\x7B-\x7E])", "[:P:]"},
    {"Space", R"([\x20\t-\r])", "[:White_Space:]"},
    {"Upper", "[A-Z]", "[:Uppercase:]"},
    {"XDigit", "[0-9a-fA-F]", "[[:Nd:][:Hex_Digit:]]"},
    {"Word", "[a-zA-Z0-9_]", "[[:Alphabetic:][:M:][:Nd:][:Pc:][:Join_Control:]]"},
    {"Horizontal", R"([[:Zs:]\t\u180E])", R"([[:Zs:]\t\u180E])"},
    {"Vertical", R"([\n-\r\x85\u2028\u2029])", R"([\n-\r\x85\u2028\u2029])"}};

// The names that ICU lacks.
constexpr std::pair<View, const char*> kJavaClasses[] = {
    {"javaLowerCase", "[:Lowercase:]"},
    {"javaUpperCase", "[:Uppercase:]"},
    {"javaAlphabetic", "[:Alphabetic:]"},
    {"javaDigit", "[:Nd:]"},
    {"javaLetter", "[:L:]"},
    {"javaLetterOrDigit", "[[:L:][:Nd:]]"},
    {"javaSpaceChar", "[:Z:]"},
    {"javaWhitespace", R"([[[:Z:]\t-\r\x1C-\x1F]-[\xA0\u2007\u202F]])"},
    {"javaISOControl", "[:Cc:]"},
    {"LD", "[[:L:][:Nd:]]"},
    {"L1", R"([\x00-\xFF])"},
    {"Hex_Digit", "[[:Nd:][:Hex_Digit:]]"},
    {"all", "[:Any:]"}};

std::optional<CharSet> SetOf(const std::string& icu_syntax) {
  UErrorCode error = U_ZERO_ERROR;
  CharSet set(icu::UnicodeString::fromUTF8(icu_syntax), error);
  return U_FAILURE(error) ? std::nullopt : std::optional(set);
}

std::string Spelled(UChar32 code) {
  const bool is_plain = code < 0x80 && absl::ascii_isalnum(code);
  return is_plain ? std::string(1, static_cast<char>(code)) : absl::StrFormat("\\x{%x}", code);
}

std::string Spelled(CharSet set) {
  const bool is_negated = set.contains(UCHAR_MAX_VALUE);
  if (is_negated) set.complement();
  // UTF-8 has no surrogates.
  set.remove(0xD800, 0xDFFF);
  if (set.isEmpty()) return is_negated ? "(?s:.)" : R"([^\x{0}-\x{10ffff}])";
  if (!is_negated && set.size() == 1) return Spelled(set.charAt(0));
  std::string text = is_negated ? "[^" : "[";
  for (int range = 0; range < set.getRangeCount(); ++range) {
    text += Spelled(set.getRangeStart(range));
    if (set.getRangeEnd(range) > set.getRangeStart(range))
      text += "-" + Spelled(set.getRangeEnd(range));
  }
  return text + "]";
}

std::optional<ByteClass> ByteClassOf(const CharSet& set, bool repeats) {
  constexpr UChar32 kFirstWide = 0x80;
  if (!set.contains(kFirstWide, UCHAR_MAX_VALUE) && set.containsSome(kFirstWide, UCHAR_MAX_VALUE))
    return std::nullopt;
  ByteClass bytes{.repeats = repeats};
  for (size_t byte = 0; byte < bytes.members.size(); ++byte)
    bytes.members[byte] = set.contains(static_cast<UChar32>(byte)) != 0;
  return bytes;
}

// No flag reaches the libraries: each character and class is spelled as the set that it matches.
class Translator {
 public:
  explicit Translator(View source) : source_(source), in_{source} {}

  JavaPattern Run() {
    size_t items = 0;
    for (; SkipComments(); ++items) ReadItem();
    if (items != characters_) out_.literal.clear();
    const bool repeats = items == 2 && out_.linear.ends_with('+');
    if (last_set_ && (items == 1 || repeats)) out_.byte_class = ByteClassOf(*last_set_, repeats);
    return std::move(out_);
  }

 private:
  bool Has(char flag) const { return flags_.back().find(flag) != std::string::npos; }
  [[noreturn]] void Fail(const std::string& cause) const { ThrowBadRegex(source_, cause); }

  void Put(View text) { Put(text, text); }
  void Put(View exact, View linear) {
    out_.exact += exact;
    out_.linear += linear;
  }

  bool Take(View text) {
    if (!in_.rest.starts_with(text)) return false;
    in_.rest.remove_prefix(text.size());
    return true;
  }

  // Also takes the end, which it does not give.
  std::string TakeUntil(char end) {
    const size_t size = in_.rest.find(end);
    if (size == View::npos) Fail(std::string("a '") + end + "' is missing");
    return std::string(std::exchange(in_.rest, in_.rest.substr(size + 1)).substr(0, size));
  }

  // Passes over what matches nothing: \Q, \E, and blanks and comments under the flag x. False at
  // the end of the pattern.
  bool SkipComments() {
    while (!in_.done()) {
      const bool is_loose = Has('x') && !is_quoting_;
      if (Take(is_quoting_ ? "\\E" : "\\Q")) {
        is_quoting_ = !is_quoting_;
      } else if (is_loose && in_.rest[0] == '#') {
        in_.rest.remove_prefix(std::min(in_.rest.find('\n'), in_.rest.size()));
      } else if (is_loose && absl::ascii_isspace(in_.rest[0])) {
        in_.rest.remove_prefix(1);
      } else {
        return true;
      }
    }
    return false;
  }

  void ReadItem() {
    if (is_quoting_) return PutCharacter(TakeCode());
    const char letter = in_.rest[0];
    if (View("|*+?").find(letter) != View::npos) return Put(TakeChar(in_.rest));
    if (letter == '{' && in_.rest.size() > 1 && IsDigit(in_.rest[1]))
      return Put(TakeUntil('}') + "}");
    if (letter == '{') Fail("a '{' starts no count of repeats. Put a backslash before it");
    if (in_.Take('(')) return OpenGroup();
    if (in_.Take(')')) {
      if (flags_.size() > 1) flags_.pop_back();
      return Put(")");
    }
    if (in_.Take('[')) return PutSet(ReadClass(1));
    if (in_.Take('.')) return Put(Has('s') ? "(?s:.)" : "[^" + LineEnds() + "]");
    if (in_.Take('^')) return Has('m') ? PutLineStart() : Put("(?:\\A)");
    if (in_.Take('$')) return PutEnd(Has('m'));
    if (!in_.Take('\\')) return PutCharacter(TakeCode());
    if (ReadSpecialEscape()) return;
    const std::optional<CharSet> set = TakeClassEscape();
    set ? PutSet(*set) : PutCharacter(TakeEscapedCode());
  }

  void OpenGroup() {
    flags_.push_back(flags_.back());
    if (!in_.Take('?')) {
      ++groups_;
      return Put("(");
    }
    for (const View kind : {"=", "!", "<=", "<!", ">"}) {
      if (Take(kind)) return Put("(?" + std::string(kind));
    }
    if (in_.Take('<')) {
      ++groups_;
      return Put("(?P<" + TakeUntil('>') + ">");
    }
    std::string& flags = flags_.back();
    for (bool sets = true; !in_.done() && View("-idmsuxU").find(in_.rest[0]) != View::npos;) {
      const char flag = TakeChar(in_.rest)[0];
      sets = sets && flag != '-';
      std::erase(flags, flag);
      if (sets) flags += flag;
    }
    if (in_.Take(':')) return Put("(?:");
    if (!in_.Take(')')) Fail("a group has an unknown flag");
    flags_.erase(flags_.end() - 2);
  }

  std::string LineEnds() const { return Has('d') ? "\\n" : R"(\n\r\x{85}\x{2028}\x{2029})"; }
  // A CRLF is one line end.
  std::string NotWithinCrlf() const { return Has('d') ? "" : R"((?!(?<=\r)\n))"; }

  void PutLineStart() {
    out_.has_line_anchor = true;
    Put("(?:(?<![^" + LineEnds() + "])(?!\\z)" + NotWithinCrlf() + ")", "(?m:^)");
  }

  void PutEnd(bool of_any_line) {
    (of_any_line ? out_.has_line_anchor : out_.has_end_anchor) = true;
    const std::string ahead = of_any_line ? "(?![^" + LineEnds() + "])"
                              : Has('d')  ? R"((?=\n?\z))"
                                          : R"((?=(?:\r\n|[)" + LineEnds() + R"(])?\z))";
    Put("(?:" + ahead + NotWithinCrlf() + ")", of_any_line ? "(?m:$)" : "(?:\\z)");
  }

  // As in Java 17, a word has letters and digits of any script.
  void PutBoundary(bool is_one) {
    out_.has_word_boundary = true;
    constexpr char kWord[] = R"([\p{L}\p{Nd}\p{Mn}_])";
    Put(absl::StrFormat("(?:(?<=%1$s)(?%2$c%1$s)|(?<!%1$s)(?%3$c%1$s))", kWord, is_one ? '!' : '=',
                        is_one ? '=' : '!'),
        is_one ? "\\b" : "\\B");
  }

  // Those that stand for neither a character nor a class. False if there is none.
  bool ReadSpecialEscape() {
    const char* const reference = Has('i') ? "(?i:\\g{" : "(?:\\g{";
    if (in_.at_digit() && in_.rest[0] != '0') {
      int64_t group = *in_.TakeDigits(1, 1);
      while (in_.at_digit() && 10 * group + (in_.rest[0] - '0') <= groups_)
        group = 10 * group + *in_.TakeDigits(1, 1);
      Put(reference + std::to_string(group) + "})");
    } else if (Take("k<")) {
      Put(reference + TakeUntil('>') + "})");
    } else if (in_.rest.starts_with('b') || in_.rest.starts_with('B')) {
      PutBoundary(TakeChar(in_.rest) == "b");
    } else if (in_.Take('Z')) {
      PutEnd(/*of_any_line=*/false);
    } else if (in_.Take('R')) {
      Put(R"((?:\r\n|[\n-\r\x{85}\x{2028}\x{2029}]))");
    } else if (!in_.done() && View("AzGX").find(in_.rest[0]) != View::npos) {
      Put("\\" + std::string(TakeChar(in_.rest)));
    } else {
      return false;
    }
    return true;
  }

  UChar32 TakeCode() {
    if (in_.done()) Fail("it ends too early");
    return static_cast<UChar32>(CodePointOf(TakeChar(in_.rest)));
  }

  UChar32 TakeNumber(int base, size_t least, size_t most) {
    UChar32 code = 0;
    size_t digits = 0;
    for (; digits < std::min(most, in_.rest.size()); ++digits) {
      const int digit = u_digit(static_cast<uint8_t>(in_.rest[digits]), static_cast<int8_t>(base));
      if (digit < 0 || code * base + digit > (base == 8 ? 0xFF : UCHAR_MAX_VALUE)) break;
      code = code * base + digit;
    }
    if (digits < least) Fail("an escape lacks digits");
    in_.rest.remove_prefix(digits);
    return code;
  }

  // After its backslash.
  UChar32 TakeEscapedCode() {
    const UChar32 letter = TakeCode();
    if (letter >= 0x80 || !absl::ascii_isalnum(letter)) return letter;
    if (const size_t place = View("tnrfae").find(static_cast<char>(letter)); place != View::npos)
      return "\t\n\r\f\a\x1B"[place];
    if (letter == '0') return TakeNumber(8, 1, 3);
    if (letter == 'c') return TakeCode() ^ 0x40;
    if (letter == 'x' && !in_.Take('{')) return TakeNumber(16, 2, 2);
    if (letter == 'x') {
      const UChar32 code = TakeNumber(16, 1, in_.rest.size());
      if (in_.Take('}')) return code;
    } else if (letter == 'u') {
      const UChar32 code = TakeNumber(16, 4, 4);
      if (!U16_IS_LEAD(code) || !(in_.rest.starts_with("\\uD") || in_.rest.starts_with("\\ud")))
        return code;
      Take("\\u");
      const UChar32 trail = TakeNumber(16, 4, 4);
      if (U16_IS_TRAIL(trail)) return U16_GET_SUPPLEMENTARY(code, trail);
    } else if (letter == 'N' && in_.Take('{')) {
      UErrorCode error = U_ZERO_ERROR;
      const UChar32 code = u_charFromName(U_UNICODE_CHAR_NAME, TakeUntil('}').c_str(), &error);
      if (U_SUCCESS(error)) return code;
    }
    Fail(std::string("the escape \\") + static_cast<char>(letter) + " is wrong or out of place");
  }

  // Under the flag i, with the other case of each letter: of ASCII's only, unless u is set.
  CharSet InAnyCase(CharSet set) const {
    if (!Has('i')) return set;
    if (Has('u') || Has('U')) return set.closeOver(USET_CASE_INSENSITIVE).removeAllStrings();
    for (UChar32 lower = 'a'; lower <= 'z'; ++lower) {
      const UChar32 upper = lower - 'a' + 'A';
      if (set.contains(lower) || set.contains(upper)) set.add(lower).add(upper);
    }
    return set;
  }

  void PutSet(const CharSet& set) { Put(Spelled(last_set_.emplace(set))); }

  void PutCharacter(UChar32 code) {
    if (Has('i') || U_IS_SURROGATE(code)) return PutSet(InAnyCase(CharSet(code, code)));
    last_set_.emplace(code, code);
    Put(Spelled(code));
    AppendCodePoint(code, out_.literal);
    ++characters_;
  }

  std::optional<CharSet> FindClass(const std::string& name) const {
    const bool has_is = name.starts_with("Is");
    const std::string rest = name.substr(has_is ? 2 : 0);
    for (const auto& [known, plain, unicode] : kClasses) {
      if (rest == known) return SetOf(Has('U') || has_is ? unicode : plain);
    }
    for (const auto& [known, members] : kJavaClasses) {
      if (rest == known) return SetOf(members);
    }
    if (name.find_first_of("[]:\\^") != std::string::npos) return std::nullopt;
    return SetOf(name.starts_with("In") ? "[:Block=" + name.substr(2) + ":]" : "[:" + rest + ":]");
  }

  // After a backslash: \d, \p{L} and the like.
  std::optional<CharSet> TakeClassEscape() {
    constexpr View kLetters = "dswhvp";
    constexpr const char* kNames[] = {"Digit", "Space", "Word", "Horizontal", "Vertical", ""};
    const size_t place = in_.done() ? View::npos : kLetters.find(LowerAscii(in_.rest[0]));
    if (place == View::npos) return std::nullopt;
    const bool is_negated = TakeChar(in_.rest)[0] != kLetters[place];
    std::string name = kNames[place];
    if (name.empty()) name = in_.Take('{') ? TakeUntil('}') : Spelled(TakeCode());
    std::optional<CharSet> set = FindClass(name);
    if (!set) Fail("there is no class of characters named '" + name + "'");
    if (Has('i') && (name == "Lu" || name == "Ll" || name == "Lt")) set = SetOf("[:LC:]");
    if (name.ends_with("Lower") || name.ends_with("Upper")) set = InAnyCase(*set);
    return is_negated ? set->complement() : *set;
  }

  // One character, range or named class within brackets.
  CharSet ReadMember() {
    const bool is_escape = !is_quoting_ && in_.Take('\\');
    if (const std::optional<CharSet> named = is_escape ? TakeClassEscape() : std::nullopt)
      return *named;
    const UChar32 first = is_escape ? TakeEscapedCode() : TakeCode();
    UChar32 last = first;
    SkipComments();
    if (!is_quoting_ && !in_.rest.starts_with("-]") && !in_.rest.starts_with("-[") &&
        in_.Take('-')) {
      SkipComments();
      last = !is_quoting_ && in_.Take('\\') ? TakeEscapedCode() : TakeCode();
      if (last < first) Fail("a range of characters ends before it starts");
    }
    return InAnyCase(CharSet(first, last));
  }

  // After its opening bracket.
  CharSet ReadClass(int level) {
    if (level > kMostClassLevels) Fail("its classes are nested more than 100 deep");
    const bool is_negated = in_.Take('^');
    CharSet result(0, UCHAR_MAX_VALUE);
    // Those since the last &&.
    std::optional<CharSet> members;
    for (bool is_first = true;; is_first = false) {
      if (!SkipComments()) Fail("a ']' is missing");
      const bool ends = !is_quoting_ && !is_first && in_.Take(']');
      if (ends || (!is_quoting_ && Take("&&"))) {
        if (members) result.retainAll(*std::exchange(members, std::nullopt));
        if (ends) return is_negated ? result.complement() : result;
      } else {
        if (!members) members.emplace();
        members->addAll(!is_quoting_ && in_.Take('[') ? ReadClass(level + 1) : ReadMember());
      }
    }
  }

  const View source_;
  Scanner in_;
  // The letters of those that are set, for each open group.
  std::vector<std::string> flags_{1};
  // Between \Q and \E.
  bool is_quoting_ = false;
  int groups_ = 0;
  JavaPattern out_;
  // Of the items so far: how many stand for one character, and the last character or class.
  size_t characters_ = 0;
  std::optional<CharSet> last_set_;
};

bool EndsLine(View text) {
  return text.ends_with('\n') || text.ends_with('\r') ||
         std::ranges::any_of(kWideLineEnds, [&](View end) { return text.ends_with(end); });
}

}  // namespace

JavaPattern JavaPattern::Translate(View source) { return Translator(source).Run(); }

bool JavaPattern::IsLinearFor(View text) const {
  if ((has_end_anchor || has_line_anchor) && EndsLine(text)) return false;
  if (has_line_anchor && (text.empty() || text.find('\r') != View::npos)) return false;
  if ((!has_word_boundary && !has_line_anchor) || IsAscii(text)) return true;
  return !has_word_boundary && std::ranges::none_of(kWideLineEnds, [&](View end) {
    return text.find(end) != View::npos;
  });
}

void ThrowBadRegex(View source, const std::string& cause) {
  throw SqlError("INVALID_PARAMETER_VALUE.PATTERN",
                 "'" + std::string(source) + "' is not a regular expression: " + cause + ".");
}

}  // namespace minispark::sql
