#pragma once

#include <absl/strings/str_split.h>

#include <string>

namespace minispark::remote {

// A remote path. Nothing in it is percent-encoded.
struct Url {
  // Drops empty and "." steps, and follows "..".
  static Url Parse(const std::string& text) {
    const size_t colon = text.find(':');
    Url url{text.substr(0, colon)};
    size_t start = colon + 1;
    if (text.compare(start, 2, "//") == 0) {
      start = std::min(text.find('/', colon + 3), text.size());
      url.authority = text.substr(colon + 3, start - colon - 3);
    }
    for (const absl::string_view step : absl::StrSplit(text.substr(start), '/')) {
      if (!step.empty() && step != ".") url = step == ".." ? url.parent() : url / std::string(step);
    }
    return url;
  }

  std::string ToString() const {
    return scheme + "://" + authority + (path.empty() ? "" : "/") + path;
  }
  std::string name() const { return path.substr(path.rfind('/') + 1); }
  // The root is its own parent.
  Url parent() const {
    const size_t slash = path.rfind('/');
    return {scheme, authority, path.substr(0, slash == std::string::npos ? 0 : slash)};
  }
  Url operator/(const std::string& below) const { return {scheme, authority, prefix() + below}; }
  // What the paths of all that lies in this folder start with.
  std::string prefix() const { return path.empty() ? "" : path + "/"; }

  std::string scheme;
  // A bucket, a host with its port, or a name service.
  std::string authority;
  // With no slash at either end.
  std::string path;
};

}  // namespace minispark::remote
