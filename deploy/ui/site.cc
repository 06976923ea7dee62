#include "deploy/ui/site.h"

#include <absl/strings/str_split.h>

#include "deploy/ui/embedded.h"

namespace minispark::ui {
namespace {

// Nothing inline and nothing from elsewhere. With Trusted Types, the browser refuses to parse any
// string as HTML, so a name or a log line cannot become markup even by a mistake in a script.
constexpr const char* kContentSecurityPolicy =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; trusted-types 'none'";

constexpr std::array<std::pair<const char*, const char*>, 4> kContentTypes = {{
    {".html", "text/html; charset=utf-8"},
    {".css", "text/css; charset=utf-8"},
    {".js", "text/javascript; charset=utf-8"},
    {".svg", "image/svg+xml"},
}};

HttpResponse Route(const HttpRequest& request, Api& api) {
  if (request.method != "GET" && request.method != "HEAD") {
    return {
        .status = 405, .body = "This server only reads.\n", .headers = {{"Allow", "GET, HEAD"}}};
  }
  if (request.path == "/metrics") return api.Metrics();
  if (request.path.starts_with("/api/")) {
    const std::vector<std::string> parts = absl::StrSplit(request.path.substr(5), '/');
    return api.Get(parts, Query(request));
  }
  const std::string name = request.path == "/" ? "/index.html" : request.path;
  const std::optional<std::string_view> file = EmbeddedFile(name);
  for (const auto& [ending, type] : kContentTypes) {
    if (file && name.ends_with(ending)) return {.content_type = type, .body = std::string(*file)};
  }
  throw HttpError(404, "There is no such page.");
}

HttpResponse RouteOrExplain(const HttpRequest& request, Api& api) {
  try {
    return Route(request, api);
  } catch (const std::exception& error) {
    HttpResponse response = JsonReply(JsonText(inspect::Record{{"error", nullptr, error.what()}}));
    const auto* refusal = dynamic_cast<const HttpError*>(&error);
    response.status = refusal != nullptr ? refusal->status : 500;
    return response;
  }
}

}  // namespace

HttpResponse Respond(const HttpRequest& request, const Access& access, Api& api) {
  std::optional<HttpResponse> response = access.Intercept(request);
  if (!response) response = RouteOrExplain(request, api);
  response->headers.insert({{"Content-Security-Policy", kContentSecurityPolicy},
                            {"Cross-Origin-Resource-Policy", "same-origin"},
                            {"X-Content-Type-Options", "nosniff"},
                            {"Referrer-Policy", "no-referrer"},
                            {"Cache-Control", "no-store"}});
  return *std::move(response);
}

}  // namespace minispark::ui
