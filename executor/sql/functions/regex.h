#pragma once

#include <memory>
#include <string_view>

namespace minispark::sql {

struct ByteClass;

// A pattern in Java's syntax. RE2 runs it, in linear time, unless it needs what only PCRE2 has:
// look-around, back-references, possessive repeats, or Java's anchors in a text where RE2's differ.
// Plain text and a single class need neither. It is for one thread.
class Regex {
 public:
  // Throws INVALID_PARAMETER_VALUE.PATTERN.
  explicit Regex(std::string_view pattern);
  Regex(Regex&&) noexcept;
  ~Regex();

  bool is_empty() const;
  // Null unless the whole pattern is one.
  const ByteClass* byte_class() const;
  int group_count() const;
  // -1 if there is none of that name.
  int GroupNamed(std::string_view name) const;

  bool Occurs(std::string_view text);

  // Starts a search through the text, in which `Next` goes from match to match.
  void Start(std::string_view text);
  bool Next();
  // Of the last match. 0 is all of it. Its data is null if the group took no part.
  std::string_view group(int number) const;

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace minispark::sql
