// As much of HTTP as the web UI needs. Only httplib_server.cc knows the library behind it.
#pragma once

#include <absl/status/statusor.h>

#include <functional>
#include <map>
#include <memory>
#include <string>

namespace minispark::ui {

struct HttpRequest {
  std::string method;
  // Decoded, as are the parameters of the query.
  std::string path;
  std::map<std::string, std::string> params;
  // Headers. Each is empty if it is missing.
  std::string host;
  std::string authorization;
  std::string cookie;
};

struct HttpResponse {
  int status = 200;
  std::string content_type = "text/plain; charset=utf-8";
  std::string body;
  std::map<std::string, std::string> headers;
};

// Called on many threads at once, before any body of the request is read.
using HttpHandler = std::function<HttpResponse(const HttpRequest&)>;

class HttpServer {
 public:
  // With TLS if `certificate_file` is not empty.
  static absl::StatusOr<std::unique_ptr<HttpServer>> Create(const std::string& certificate_file,
                                                            const std::string& key_file);
  virtual ~HttpServer() = default;

  // Gives the port, which 0 leaves to the system, or -1.
  virtual int Bind(const std::string& ip, int port) = 0;
  // Returns only on failure.
  virtual void Serve(const HttpHandler& handler) = 0;
};

// The module's entry. Null if the certificate or its key cannot be used.
extern "C" HttpServer* MinisparkNewHttpServer(const char* certificate_file, const char* key_file);

}  // namespace minispark::ui
