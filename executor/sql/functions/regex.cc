#include "executor/sql/functions/regex.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <re2/re2.h>

#include <optional>
#include <utility>
#include <vector>

#include "common/columnar/sql_error.h"
#include "executor/sql/functions/utf8.h"

namespace minispark::sql {
namespace {

// Java's names for classes of ASCII characters.
constexpr std::pair<std::string_view, std::string_view> kClasses[] = {
    {"\\p{Alnum}", "[:alnum:]"},   {"\\p{Alpha}", "[:alpha:]"}, {"\\p{ASCII}", "[:ascii:]"},
    {"\\p{Blank}", "[:blank:]"},   {"\\p{Cntrl}", "[:cntrl:]"}, {"\\p{Digit}", "[:digit:]"},
    {"\\p{Graph}", "[:graph:]"},   {"\\p{Lower}", "[:lower:]"}, {"\\p{Print}", "[:print:]"},
    {"\\p{Punct}", "[:punct:]"},   {"\\p{Space}", "[:space:]"}, {"\\p{Upper}", "[:upper:]"},
    {"\\p{XDigit}", "[:xdigit:]"}, {"\\s", "[:space:]"}};

// Takes one escape from `rest`, and spells it as both libraries do.
std::string TakeEscape(std::string_view& rest, bool in_class) {
  const auto take = [&](size_t size) {
    return std::string(
        std::exchange(rest, rest.substr(std::min(size, rest.size()))).substr(0, size));
  };
  for (const auto& [java, posix] : kClasses) {
    if (!rest.starts_with(java)) continue;
    take(java.size());
    return in_class ? std::string(posix) : "[" + std::string(posix) + "]";
  }
  if (rest.starts_with("\\Q")) return take(std::min(rest.find("\\E"), rest.size()) + 2);
  if (rest.starts_with("\\u")) return "\\x{" + take(6).substr(2) + "}";
  if (rest.starts_with("\\p{Is")) return take(5).substr(0, 3);
  return take(2);
}

struct Translation {
  std::string pattern;
  // In Java and PCRE2 but not in RE2, '$' also matches before a final line break.
  bool has_dollar = false;
};

Translation Translate(std::string_view rest) {
  Translation out;
  // Classes within a class are unions, so their brackets are dropped.
  for (int depth = 0; !rest.empty();) {
    const char letter = rest[0];
    if (letter == '\\') {
      out.pattern += TakeEscape(rest, depth > 0);
      continue;
    }
    if (depth > 0 && (rest.starts_with("[^") || rest.starts_with("&&"))) {
      ThrowUnsupported("&& or a negated class within a class of a regular expression");
    }
    const bool inner = (letter == '[' && depth > 0) || (letter == ']' && depth > 1);
    depth = std::max(0, depth + (letter == '[') - (letter == ']'));
    out.has_dollar |= letter == '$' && depth == 0;
    const std::string_view character = TakeChar(rest);
    if (!inner) out.pattern += character;
  }
  return out;
}

std::string MessageOf(int pcre_error) {
  char message[256];
  pcre2_get_error_message(pcre_error, reinterpret_cast<PCRE2_UCHAR*>(message), sizeof message);
  return message;
}

PCRE2_SPTR Units(std::string_view text) { return reinterpret_cast<PCRE2_SPTR>(text.data()); }

}  // namespace

struct Regex::Impl {
  void CompileBacktracking() {
    int error = 0;
    PCRE2_SIZE offset = 0;
    code.reset(pcre2_compile(Units(source.pattern), source.pattern.size(),
                             PCRE2_UTF | PCRE2_MATCH_INVALID_UTF, &error, &offset, nullptr));
    if (code == nullptr) {
      throw SqlError(
          "INVALID_PARAMETER_VALUE.PATTERN",
          "'" + source.pattern + "' is not a regular expression: " + MessageOf(error) + ".");
    }
    pcre2_jit_compile(code.get(), PCRE2_JIT_COMPLETE);
    match.reset(pcre2_match_data_create_from_pattern(code.get(), nullptr));
    groups.resize(pcre2_get_ovector_count(match.get()));
  }

  bool Find(size_t from, int wanted_groups) {
    if (linear->ok() && !(source.has_dollar && text.ends_with('\n'))) {
      return linear->Match({text.data(), text.size()}, from, text.size(), RE2::UNANCHORED,
                           groups.data(), wanted_groups);
    }
    if (code == nullptr) CompileBacktracking();
    const auto run = [&](uint32_t options) {
      return pcre2_match(code.get(), Units(text), text.size(), from, options, match.get(), nullptr);
    };
    int status = run(0);
    if (status == PCRE2_ERROR_JIT_STACKLIMIT) status = run(PCRE2_NO_JIT);
    if (status == PCRE2_ERROR_NOMATCH) return false;
    if (status < 0) {
      throw SqlError("INVALID_PARAMETER_VALUE.PATTERN",
                     "The regular expression '" + source.pattern +
                         "' gave up: " + MessageOf(status) +
                         ". Without look-around and back-references it has no such limit.");
    }
    const PCRE2_SIZE* ends = pcre2_get_ovector_pointer(match.get());
    for (int i = 0; i < wanted_groups; ++i) {
      const bool set = i < status && ends[2 * i] <= ends[2 * i + 1] && ends[2 * i] != PCRE2_UNSET;
      groups[i] = set ? re2::StringPiece(text.data() + ends[2 * i], ends[2 * i + 1] - ends[2 * i])
                      : re2::StringPiece();
    }
    return true;
  }

  Translation source;
  std::optional<RE2> linear;
  std::unique_ptr<pcre2_code, decltype(&pcre2_code_free)> code{nullptr, pcre2_code_free};
  std::unique_ptr<pcre2_match_data, decltype(&pcre2_match_data_free)> match{nullptr,
                                                                            pcre2_match_data_free};
  std::vector<re2::StringPiece> groups;
  std::string_view text;
  size_t next = 0;
};

Regex::Regex(std::string_view pattern) : impl_(std::make_unique<Impl>()) {
  impl_->source = Translate(pattern);
  if (impl_->linear.emplace(impl_->source.pattern, RE2::Quiet).ok()) {
    impl_->groups.resize(impl_->linear->NumberOfCapturingGroups() + 1);
  } else {
    impl_->CompileBacktracking();
  }
}

Regex::Regex(Regex&&) noexcept = default;
Regex::~Regex() = default;

int Regex::group_count() const { return static_cast<int>(impl_->groups.size()) - 1; }

int Regex::GroupNamed(std::string_view name) const {
  if (impl_->code == nullptr) impl_->CompileBacktracking();
  return std::max(-1,
                  pcre2_substring_number_from_name(impl_->code.get(), Units(std::string(name))));
}

bool Regex::Occurs(std::string_view text) {
  Start(text);
  return impl_->Find(0, 0);
}

void Regex::Start(std::string_view text) {
  impl_->text = text.data() == nullptr ? "" : text;
  impl_->next = 0;
}

bool Regex::Next() {
  const std::string_view text = impl_->text;
  if (impl_->next > text.size() || !impl_->Find(impl_->next, group_count() + 1)) return false;
  const size_t end = group(0).end() - text.begin();
  impl_->next = !group(0).empty() ? end : end + (end < text.size() ? CharSize(text, end) : 1);
  return true;
}

std::string_view Regex::group(int number) const {
  return {impl_->groups[number].data(), impl_->groups[number].size()};
}

}  // namespace minispark::sql
