#pragma once

#include <array>
#include <charconv>
#include <iterator>
#include <string>
#include <type_traits>

namespace minispark::internal {

// An accumulator's value in a few words. Text and lists may be rows of the user's data, which do
// not belong in a log, so only their size is told.
template <class T>
std::string DescribeValue(const T& value) {
  if constexpr (std::is_same_v<T, bool>) {
    return value ? "true" : "false";
  } else if constexpr (std::is_arithmetic_v<T>) {
    std::array<char, 64> text = {};
    return {text.data(), std::to_chars(text.data(), text.data() + text.size(), +value).ptr};
  } else if constexpr (requires { std::size(value); }) {
    return std::to_string(std::size(value)) + (std::size(value) == 1 ? " item" : " items");
  } else {
    return "a value of the job's own type";
  }
}

}  // namespace minispark::internal
