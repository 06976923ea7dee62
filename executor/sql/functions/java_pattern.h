// Spells one of Java's regular expressions for RE2 and PCRE2.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace minispark::sql {

// One character of a class, or with `repeats` as many as follow each other. The class has either
// all characters beyond ASCII or none, so single bytes tell what belongs to it.
struct ByteClass {
  bool Has(char byte) const { return members[static_cast<uint8_t>(byte)]; }
  bool has_wide() const { return members.back(); }

  std::array<bool, 256> members{};
  bool repeats = false;
};

struct JavaPattern {
  // Throws INVALID_PARAMETER_VALUE.PATTERN for some mistakes, and leaves the rest to the libraries.
  static JavaPattern Translate(std::string_view source);

  // Whether `linear` finds in this text just what `exact` does.
  bool IsLinearFor(std::string_view text) const;

  // For PCRE2.
  std::string exact;
  // For RE2, which may refuse it. It has no look-around, so its anchors differ from Java's.
  std::string linear;
  // The simplest patterns need neither: plain text, which is empty for any other, and one class.
  std::string literal;
  std::optional<ByteClass> byte_class;
  bool has_end_anchor = false;
  bool has_line_anchor = false;
  bool has_word_boundary = false;
};

[[noreturn]] void ThrowBadRegex(std::string_view source, const std::string& cause);

}  // namespace minispark::sql
