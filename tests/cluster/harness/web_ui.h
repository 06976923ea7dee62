#pragma once

#include <map>
#include <string>

#include "tests/cluster/harness/cluster.h"

namespace minispark::test {

using Headers = std::multimap<std::string, std::string>;

struct HttpReply {
  // Empty if it is missing.
  std::string Header(const std::string& name) const;

  // 0 if there was no reply.
  int status = 0;
  std::string body;
  Headers headers;
};

// `minispark ui` on a free port, and a client of it on 127.0.0.1.
class WebUi {
 public:
  explicit WebUi(const Cluster& cluster, const Command& flags = {});

  // Sends `target` as it is, with just these headers and Host.
  HttpReply Send(const std::string& target, const Headers& headers = {},
                 const std::string& method = "GET") const;
  Headers WithToken(Headers others = {}) const;
  // With the token. Both throw unless the reply is 200.
  std::string Text(const std::string& target) const;
  Json Get(const std::string& target) const { return Json::parse(Text(target)); }

  const std::string& token() const { return token_; }
  // As it was printed.
  const std::string& sign_in_url() const { return sign_in_url_; }
  std::string sign_in_target() const { return sign_in_url_.substr(sign_in_url_.rfind('/')); }
  int port() const { return std::stoi(sign_in_url_.substr(sign_in_url_.rfind(':') + 1)); }
  Process& process() { return process_; }

 private:
  Process process_;
  std::string token_;
  std::string sign_in_url_;
};

}  // namespace minispark::test
