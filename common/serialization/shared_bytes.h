#pragma once

#include <memory>
#include <string_view>

namespace minispark {

// A view that keeps what it views alive.
struct SharedBytes : std::string_view {
  std::shared_ptr<const void> owner;
};

}  // namespace minispark
