#include "executor/sql/formats/partition_path.h"

#include <charconv>

namespace minispark::sql {
namespace {

constexpr char kNullName[] = "__HIVE_DEFAULT_PARTITION__";

constexpr std::string_view kSpecialInName = "\"#%'*/:=?\\\x7F{[]^";

std::string Escape(std::string_view text, std::string_view special = kSpecialInName) {
  constexpr char kHex[] = "0123456789ABCDEF";
  std::string escaped;
  for (const char c : text) {
    if (static_cast<uint8_t>(c) < ' ' || special.find(c) != std::string_view::npos) {
      escaped += {'%', kHex[c >> 4], kHex[c & 0xF]};
    } else {
      escaped += c;
    }
  }
  return escaped;
}

}  // namespace

std::string UnescapeUri(std::string_view text) {
  std::string plain;
  for (const char* at = text.begin(); at < text.end(); ++at) {
    uint8_t byte = 0;
    const bool is_escape = *at == '%' && text.end() - at > 2 &&
                           std::from_chars(at + 1, at + 3, byte, 16).ptr == at + 3;
    plain += is_escape ? static_cast<char>(byte) : *at;
    at += is_escape ? 2 : 0;
  }
  return plain;
}

std::string FormatPartitionFolder(const PartitionFolder& folder) {
  const bool is_null = !folder.value || folder.value->empty();
  // The text that spells NULL's name differs from that by its escapes.
  const std::string value = is_null                     ? kNullName
                            : folder.value == kNullName ? Escape(kNullName, "_")
                                                        : Escape(*folder.value);
  return Escape(folder.name) + "=" + value + "/";
}

std::vector<PartitionFolder> ParsePartitionPath(std::string_view path) {
  std::vector<PartitionFolder> folders;
  while (!path.empty()) {
    const std::string_view name = path.substr(0, path.find('/'));
    path.remove_prefix(std::min(path.size(), name.size() + 1));
    const size_t equals = name.find('=');
    if (equals == std::string_view::npos || equals == 0) {
      if (!name.empty()) folders.clear();
      continue;
    }
    const std::string_view value = name.substr(equals + 1);
    folders.push_back({UnescapeUri(name.substr(0, equals))});
    if (!value.empty() && value != kNullName) folders.back().value = UnescapeUri(value);
  }
  return folders;
}

std::string EscapeForUri(std::string_view path) { return Escape(path, " \"#%<>?[\\]^`{|}\x7F"); }

ValueFormat PartitionValueFormat(const Options& options) {
  return ValueFormat(Options::Of({{"timeZone", options.Get("timeZone", "UTC")}}));
}

}  // namespace minispark::sql
