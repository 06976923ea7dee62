// Spells one of Java's regular expressions for RE2 and PCRE2.
#pragma once

#include <string>
#include <string_view>

namespace minispark::sql {

struct JavaPattern {
  // Throws INVALID_PARAMETER_VALUE.PATTERN for some mistakes, and leaves the rest to the libraries.
  static JavaPattern Translate(std::string_view source);

  // Whether `linear` finds in this text just what `exact` does.
  bool IsLinearFor(std::string_view text) const;

  // For PCRE2.
  std::string exact;
  // For RE2, which may refuse it. It has no look-around, so its anchors differ from Java's.
  std::string linear;
  bool has_end_anchor = false;
  bool has_line_anchor = false;
  bool has_word_boundary = false;
};

[[noreturn]] void ThrowBadRegex(std::string_view source, const std::string& cause);

}  // namespace minispark::sql
