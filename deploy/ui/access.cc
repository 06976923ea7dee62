#include "deploy/ui/access.h"

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_split.h>
#include <arpa/inet.h>

#include "common/host.h"
#include "common/ids.h"
#include "common/rpc/credentials.h"
#include "common/rpc/proof.h"

namespace minispark::ui {
namespace {

constexpr const char* kSignInPath = "/sign-in";

std::string NewSecret() { return absl::StrFormat("%016x%016x", RandomId(), RandomId()); }

bool IsIpAddress(const std::string& name) {
  in6_addr ignored = {};
  return inet_pton(AF_INET, name.c_str(), &ignored) == 1 ||
         inet_pton(AF_INET6, name.c_str(), &ignored) == 1;
}

}  // namespace

std::string ViewerToken(const std::string& token) {
  return rpc::Hmac(token, "minispark web UI viewer");
}

// Browsers do not keep cookies apart by port, so the name does.
Access::Access(std::string token, std::string host, int port, bool tls)
    : token_(std::move(token)),
      viewer_token_(ViewerToken(token_)),
      host_(std::move(host)),
      port_(port),
      tls_(tls),
      sign_in_code_(NewSecret()),
      cookie_(absl::StrFormat("minispark_%d=%s", port, NewSecret())) {}

std::string Access::Url() const {
  return absl::StrCat(tls_ ? "https://" : "http://",
                      absl::StrContains(host_, ':') ? "[" + host_ + "]" : host_, ":", port_);
}

std::string Access::SignInUrl() const {
  return absl::StrCat(Url(), kSignInPath, "?code=", sign_in_code_);
}

std::optional<HttpResponse> Access::Intercept(const HttpRequest& request) const {
  if (!IsOwnHost(request.host)) {
    return HttpResponse{.status = 403,
                        .body =
                            "This server does not go by that host name. Use its address, or "
                            "start it with 'minispark ui --host NAME'.\n"};
  }
  const auto code = request.params.find("code");
  if (request.method == "GET" && request.path == kSignInPath && code != request.params.end() &&
      rpc::IsSameProof(code->second, sign_in_code_)) {
    // Lax rather than Strict, so that a shared link works when it is clicked on another site.
    return HttpResponse{.status = 303,
                        .body = "Signed in.\n",
                        .headers = {{"Location", "/"},
                                    {"Set-Cookie", cookie_ + "; Path=/; HttpOnly; SameSite=Lax" +
                                                       (tls_ ? "; Secure" : "")}}};
  }
  if (IsSignedIn(request)) return std::nullopt;
  return HttpResponse{
      .status = 401,
      .body =
          "You are not signed in to minispark.\n\n"
          "In a browser, open the sign-in link that 'minispark ui' printed when it started, "
          "and then this page again.\n"
          "A program sends the header 'Authorization: Bearer TOKEN', with what 'minispark ui "
          "--viewer-token' prints.\n",
      .headers = {{"WWW-Authenticate", "Bearer"}}};
}

// Another site can point a name of its own at this address, to have a browser read the pages for
// it. It cannot do that with these. Any port will do, since a tunnel may change it.
bool Access::IsOwnHost(const std::string& header) const {
  const std::string name = header.starts_with('[') ? header.substr(1, header.find(']') - 1)
                                                   : header.substr(0, header.find(':'));
  const std::array<std::string, 4> own = {"localhost", host_, HostName(), rpc::kCertificateName};
  return IsIpAddress(name) || std::ranges::any_of(own, [&](const auto& each) {
           return absl::EqualsIgnoreCase(name, each);
         });
}

bool Access::IsSignedIn(const HttpRequest& request) const {
  if (rpc::IsSameProof(request.authorization, "Bearer " + token_) ||
      rpc::IsSameProof(request.authorization, "Bearer " + viewer_token_)) {
    return true;
  }
  const std::vector<std::string> cookies = absl::StrSplit(request.cookie, "; ");
  return std::ranges::any_of(cookies,
                             [this](const auto& each) { return rpc::IsSameProof(each, cookie_); });
}

}  // namespace minispark::ui
