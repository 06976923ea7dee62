// Who may use the web UI: a program with the cluster's token, or a browser that has opened the
// sign-in link. The link and its cookie hold secrets of this one server, which only reads, so
// neither a browser's history nor its cookies let anyone run code.
#pragma once

#include <optional>
#include <string>

#include "deploy/ui/http.h"

namespace minispark::ui {

// A token that the web UI takes like the cluster's, and that is good for nothing else.
std::string ViewerToken(const std::string& token);

// Thread-safe.
class Access {
 public:
  // `host` is as the user named it.
  Access(std::string token, std::string host, int port, bool tls);

  std::string Url() const;
  std::string SignInUrl() const;

  // The answer to a request that is refused, or that signs in. Nothing for one that may go on.
  std::optional<HttpResponse> Intercept(const HttpRequest& request) const;

 private:
  bool IsOwnHost(const std::string& header) const;
  bool IsSignedIn(const HttpRequest& request) const;

  const std::string token_;
  const std::string viewer_token_;
  const std::string host_;
  const int port_;
  const bool tls_;
  const std::string sign_in_code_;
  // "NAME=VALUE".
  const std::string cookie_;
};

}  // namespace minispark::ui
