// Finds the HTTP addresses of name nodes as Hadoop's own client does.

#include <absl/strings/ascii.h>

#include "common/storage/remote/webhdfs.h"

namespace minispark::remote {
namespace {

// Where the port's colon is, or else the end.
size_t EndOfHost(const std::string& address) {
  const size_t colon = address.rfind(':');
  return colon == std::string::npos || address.ends_with(']') ? address.size() : colon;
}

std::string HostOf(const std::string& address) { return address.substr(0, EndOfHost(address)); }

}  // namespace

absl::StatusOr<std::vector<std::string>> NameNodesOf(const HadoopConfig& config, const Url& url) {
  if (absl::AsciiStrToLower(config.Get("hadoop.security.authentication", "simple")) != "simple") {
    return absl::UnimplementedError("HDFS with Kerberos is not supported.");
  }
  const bool is_secure = url.scheme == "swebhdfs" ||
                         (url.scheme == "hdfs" && config.Get("dfs.http.policy") == "HTTPS_ONLY");
  const std::string protocol = is_secure ? "https" : "http";
  const std::string property = "dfs.namenode." + protocol + "-address";
  const std::string usual = is_secure ? "0.0.0.0:9871" : "0.0.0.0:9870";
  // A node that listens on all its addresses is reached at the host of its RPC address.
  const auto url_of = [&](const std::string& web, const std::string& rpc) {
    const std::string port =
        EndOfHost(web) < web.size() ? web.substr(EndOfHost(web)) : usual.substr(EndOfHost(usual));
    return protocol + "://" + HostOf(HostOf(web) == "0.0.0.0" ? rpc : web) + port;
  };
  const auto url_of_node = [&](const std::string& id) {
    return url_of(config.Get(property + "." + id, usual),
                  config.Get("dfs.namenode.rpc-address." + id, url.authority));
  };

  std::vector<std::string> urls;
  const std::vector<std::string> ids = absl::StrSplit(
      config.Get("dfs.ha.namenodes." + url.authority), absl::ByAnyChar(", \t"), absl::SkipEmpty());
  urls.reserve(ids.size());
  for (const std::string& id : ids) urls.push_back(url_of_node(url.authority + "." + id));
  if (!urls.empty()) return urls;
  if (!config.Get("dfs.namenode.rpc-address." + url.authority).empty()) {
    return std::vector{url_of_node(url.authority)};
  }
  if (url.scheme != "hdfs") return std::vector{url_of(url.authority, url.authority)};
  // The configured host serves the default file system. Another one must not be mistaken for it.
  const std::string web = config.Get(property, usual);
  const std::string default_fs = config.Get("fs.defaultFS");
  const bool is_default = default_fs.empty() || Url::Parse(default_fs).authority == url.authority;
  const bool is_same_host = HostOf(web) == HostOf(url.authority);
  return std::vector{url_of(is_default || is_same_host ? web : usual, url.authority)};
}

}  // namespace minispark::remote
