#include "executor/sql/formats/options.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>

#include "common/columnar/sql_error.h"

namespace minispark::sql {

Options Options::Of(const std::map<std::string, std::string>& given) {
  Options options;
  for (const auto& [name, value] : given) options.Set(name, value);
  return options;
}

void Options::Set(const std::string& name, std::string value) {
  values[absl::AsciiStrToLower(name)] = std::move(value);
}

std::optional<std::string> Options::Find(const std::string& name) const {
  const auto found = values.find(absl::AsciiStrToLower(name));
  if (found == values.end()) return std::nullopt;
  return found->second;
}

bool Options::Flag(const std::string& name, bool otherwise) const {
  const std::string value = absl::AsciiStrToLower(Get(name, otherwise ? "true" : "false"));
  if (value != "true" && value != "false") ThrowInvalid(name, "true or false");
  return value == "true";
}

int64_t Options::Number(const std::string& name, int64_t otherwise) const {
  const std::optional<std::string> value = Find(name);
  if (value && !absl::SimpleAtoi(*value, &otherwise)) ThrowInvalid(name, "a whole number");
  return otherwise;
}

char Options::Character(const std::string& name, char otherwise) const {
  const std::string value = Get(name, std::string(1, otherwise));
  if (value.size() > 1) ThrowInvalid(name, "one ASCII character");
  return value.empty() ? '\0' : value[0];
}

void Options::Refuse(const std::string& name, const std::optional<std::string>& harmless) const {
  const std::optional<std::string> value = Find(name);
  if (!value || (harmless && absl::EqualsIgnoreCase(*value, *harmless))) return;
  ThrowUnsupported("the option `" + name + "`" + (harmless ? " as '" + *value + "'" : ""));
}

void Options::ThrowInvalid(const std::string& name, const std::string& expected) const {
  throw SqlError("INVALID_OPTIONS",
                 "The option `" + name + "` is '" + Get(name) + "'. It must be " + expected + ".");
}

}  // namespace minispark::sql
