#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

namespace minispark::sql {

// The options of a read or a write. The case of names does not count. Bad values throw SqlError.
struct Options {
  static Options Of(const std::map<std::string, std::string>& given);

  void Set(const std::string& name, std::string value);
  std::optional<std::string> Find(const std::string& name) const;
  std::string Get(const std::string& name, const std::string& otherwise = "") const {
    return Find(name).value_or(otherwise);
  }
  bool Flag(const std::string& name, bool otherwise = false) const;
  int64_t Number(const std::string& name, int64_t otherwise) const;
  // One ASCII character, or 0 if the value is empty.
  char Character(const std::string& name, char otherwise) const;

  // For an option of Spark's that minispark lacks. It may only be absent, or have the value that
  // changes nothing.
  void Refuse(const std::string& name, const std::optional<std::string>& harmless = {}) const;
  // `expected` completes "It must be ...".
  [[noreturn]] void ThrowInvalid(const std::string& name, const std::string& expected) const;

  // By names in lower case.
  std::map<std::string, std::string> values;
};

}  // namespace minispark::sql
