// parse_url, by the grammar of java.net.URI: that of RFC 2396, with letters beyond ASCII.
#include <arpa/inet.h>

#include <algorithm>
#include <array>

#include "executor/sql/functions/call_helpers.h"
#include "executor/sql/functions/families.h"
#include "executor/sql/functions/registry.h"
#include "executor/sql/functions/scanner.h"

namespace minispark::sql {
namespace {

using View = std::string_view;
using Part = std::optional<View>;
constexpr size_t kNone = View::npos;

bool IsLetter(char letter) { return LowerAscii(letter) >= 'a' && LowerAscii(letter) <= 'z'; }
bool IsAlphanumeric(char letter) { return IsLetter(letter) || IsDigit(letter); }
bool IsHexDigit(char letter) { return std::isxdigit(static_cast<uint8_t>(letter)) != 0; }
bool HasBracket(View text) { return text.find('[') != kNone || text.find(']') != kNone; }

bool HasOnlyUrlCharacters(View text) {
  static constexpr std::array<bool, 256> kAllowed = [] {
    std::array<bool, 256> allowed{};
    for (int byte = '!'; byte < 256; ++byte) {
      allowed[byte] = View("\"#%<>\\^`{|}\x7F").find(static_cast<char>(byte)) == kNone;
    }
    return allowed;
  }();
  for (size_t at = 0; at < text.size(); ++at) {
    if (kAllowed[static_cast<uint8_t>(text[at])]) continue;
    if (text[at] != '%' || at + 2 >= text.size() || !IsHexDigit(text[at + 1]) ||
        !IsHexDigit(text[at + 2])) {
      return false;
    }
  }
  return true;
}

// Removes the first `mark` and what follows it, and gives the latter.
Part CutAfter(View& text, char mark) {
  const size_t at = text.find(mark);
  if (at == kNone) return std::nullopt;
  return std::exchange(text, text.substr(0, at)).substr(at + 1);
}

bool IsAddress(int family, View text) {
  in6_addr address{};
  return inet_pton(family, std::string(text).c_str(), &address) == 1;
}

bool IsHost(View host) {
  if (host.starts_with('[')) {
    return host.ends_with(']') && IsAddress(AF_INET6, host.substr(1, host.size() - 2));
  }
  View name = host.substr(0, host.size() - host.ends_with('.'));
  for (bool first = true;; first = false) {
    const Part rest = CutAfter(name, '.');
    if (name.empty() || name.starts_with('-') || name.ends_with('-') ||
        !std::ranges::all_of(name, [](char c) { return IsAlphanumeric(c) || c == '-'; })) {
      return false;
    }
    if (!rest) return first || IsLetter(name[0]) || IsAddress(AF_INET, host);
    name = *rest;
  }
}

struct Url {
  bool Read(View text) {
    fragment = CutAfter(text, '#');
    if (!HasOnlyUrlCharacters(text) || !HasOnlyUrlCharacters(fragment.value_or(""))) return false;
    if (const size_t end = text.find_first_of(":/?"); end != kNone && text[end] == ':') {
      scheme = text.substr(0, end);
      text.remove_prefix(end + 1);
      const auto fits = [](char c) { return IsAlphanumeric(c) || View("+-.").find(c) != kNone; };
      if (end == 0 || !IsLetter(scheme->front()) || !std::ranges::all_of(*scheme, fits))
        return false;
      // One such as mailto:name has no further parts.
      if (!text.starts_with('/')) return !text.empty();
    }
    if (text.starts_with("//")) {
      text.remove_prefix(2);
      if (text.empty() && !fragment) return false;
      const size_t end = std::min(text.find_first_of("/?"), text.size());
      if (end > 0 && !ReadAuthority(text.substr(0, end))) return false;
      text.remove_prefix(end);
    }
    file = text;
    query = CutAfter(text, '?');
    path = text;
    return !HasBracket(text);
  }

  // One that does not name a server is valid too, but has no parts.
  bool ReadAuthority(View text) {
    authority = text;
    View before = text;
    const Part after = CutAfter(before, '@');
    const View server = after.value_or(text);
    const size_t colon = server.find(':', server.starts_with('[') ? server.find(']') : 0);
    if (!IsHost(server.substr(0, colon)) || (after && HasBracket(before)) ||
        (colon != kNone && !std::ranges::all_of(server.substr(colon + 1), IsDigit))) {
      return !HasBracket(text);
    }
    host = server.substr(0, colon);
    if (after) user = before;
    return true;
  }

  Part scheme;
  Part authority;
  Part user;
  Part host;
  Part file;
  Part path;
  Part query;
  Part fragment;
};

Part PartOfUrl(Call& call, View text, View name) {
  Url url;
  if (!url.Read(text)) return call.Fail("INVALID_URL", Excerpt(text) + " is not a URL");
  constexpr std::pair<View, Part Url::*> kParts[] = {
      {"HOST", &Url::host},       {"PATH", &Url::path},    {"QUERY", &Url::query},
      {"PROTOCOL", &Url::scheme}, {"REF", &Url::fragment}, {"AUTHORITY", &Url::authority},
      {"USERINFO", &Url::user},   {"FILE", &Url::file}};
  for (const auto& [spelling, part] : kParts) {
    if (name == spelling) return url.*part;
  }
  return std::nullopt;
}

Part ValueInQuery(Call& call, View text, View name, View key) {
  if (name != "QUERY") return std::nullopt;
  for (Part rest = PartOfUrl(call, text, name); rest;) {
    View pair = *rest;
    rest = CutAfter(pair, '&');
    if (pair.starts_with(key) && pair.substr(key.size()).starts_with('=')) {
      return pair.substr(key.size() + 1);
    }
  }
  return std::nullopt;
}

}  // namespace

void RegisterUrlFunctions(FunctionRegistry& registry) {
  registry.AddScalar<PartOfUrl>("parse_url");
  registry.AddScalar<ValueInQuery>("parse_url");
  registry.AddTry("try_parse_url", "parse_url");
}

}  // namespace minispark::sql
