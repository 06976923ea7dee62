#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace minispark {

// In decimal, the UTC start time to the millisecond and two random digits: ids sort by age.
using AppId = uint64_t;

AppId NewAppId();
// "app-20270131235959-12345".
std::string FormatAppId(AppId id);
std::optional<AppId> ParseAppId(std::string_view text);

// 63 unpredictable bits.
uint64_t RandomId();

}  // namespace minispark
