#include "executor/sql/functions/regex.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <re2/re2.h>

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "common/columnar/sql_error.h"
#include "executor/sql/functions/java_pattern.h"
#include "executor/sql/functions/utf8.h"

namespace minispark::sql {
namespace {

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
    code.reset(pcre2_compile(Units(pattern.exact), pattern.exact.size(),
                             PCRE2_UTF | PCRE2_MATCH_INVALID_UTF, &error, &offset, nullptr));
    if (code == nullptr) ThrowBadRegex(source, MessageOf(error));
    pcre2_jit_compile(code.get(), PCRE2_JIT_COMPLETE);
    match.reset(pcre2_match_data_create_from_pattern(code.get(), nullptr));
    groups.resize(pcre2_get_ovector_count(match.get()));
  }

  bool FindLiteral(size_t from) {
    const size_t at = FindBytes(text.substr(from), pattern.literal);
    if (at == std::string_view::npos) return false;
    groups[0] = {text.data() + from + at, pattern.literal.size()};
    return true;
  }

  bool FindInClass(size_t from, const ByteClass& bytes) {
    const auto has = [&](char byte) { return bytes.Has(byte); };
    const char* begin = std::find_if(text.begin() + from, text.end(), has);
    if (begin == text.end()) return false;
    const char* end = bytes.repeats ? std::find_if_not(begin + 1, text.end(), has)
                      : static_cast<uint8_t>(*begin) < 0x80
                          ? begin + 1
                          : std::find_if_not(begin + 1, text.end(), IsContinuation);
    groups[0] = {begin, static_cast<size_t>(end - begin)};
    return true;
  }

  bool Find(size_t from, int wanted_groups) {
    if (!pattern.literal.empty()) return FindLiteral(from);
    if (pattern.byte_class) return FindInClass(from, *pattern.byte_class);
    if (is_linear) {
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
      throw SqlError("INVALID_PARAMETER_VALUE.PATTERN", "The regular expression '" + source +
                                                            "' gave up: " + MessageOf(status) +
                                                            ". Nest fewer repeats in it.");
    }
    const PCRE2_SIZE* ends = pcre2_get_ovector_pointer(match.get());
    for (int i = 0; i < wanted_groups; ++i) {
      const bool set = i < status && ends[2 * i] <= ends[2 * i + 1] && ends[2 * i] != PCRE2_UNSET;
      groups[i] = set ? re2::StringPiece(text.data() + ends[2 * i], ends[2 * i + 1] - ends[2 * i])
                      : re2::StringPiece();
    }
    return true;
  }

  std::string source;
  JavaPattern pattern;
  std::optional<RE2> linear;
  std::unique_ptr<pcre2_code, decltype(&pcre2_code_free)> code{nullptr, pcre2_code_free};
  std::unique_ptr<pcre2_match_data, decltype(&pcre2_match_data_free)> match{nullptr,
                                                                            pcre2_match_data_free};
  std::vector<re2::StringPiece> groups;
  std::string_view text;
  // For that text.
  bool is_linear = false;
  size_t next = 0;
};

Regex::Regex(std::string_view pattern) : impl_(std::make_unique<Impl>()) {
  impl_->source = pattern;
  impl_->pattern = JavaPattern::Translate(pattern);
  if (impl_->linear.emplace(impl_->pattern.linear, RE2::Quiet).ok()) {
    impl_->groups.resize(impl_->linear->NumberOfCapturingGroups() + 1);
  } else {
    impl_->CompileBacktracking();
  }
}

Regex::Regex(Regex&&) noexcept = default;
Regex::~Regex() = default;

bool Regex::is_empty() const { return impl_->source.empty(); }

const ByteClass* Regex::byte_class() const {
  return impl_->pattern.byte_class ? &*impl_->pattern.byte_class : nullptr;
}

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
  impl_->is_linear = impl_->linear->ok() && impl_->pattern.IsLinearFor(text);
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
