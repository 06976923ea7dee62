#include <httplib.h>

#include "deploy/ui/http.h"

namespace minispark::ui {
namespace {

// Each open connection holds a thread, and a browser opens six.
constexpr size_t kThreads = 48;

class HttplibServer final : public HttpServer {
 public:
  explicit HttplibServer(std::unique_ptr<httplib::Server> server) : server_(std::move(server)) {
    server_->new_task_queue = [] { return new httplib::ThreadPool(kThreads); };
    server_->set_tcp_nodelay(true).set_keep_alive_max_count(100);
    // The default, SO_REUSEPORT, would let two servers share a port unawares.
    server_->set_socket_options([](int socket) {
      const int on = 1;
      setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
    });
  }

  int Bind(const std::string& ip, int port) override {
    if (port == 0) return server_->bind_to_any_port(ip);
    return server_->bind_to_port(ip, port) ? port : -1;
  }

  void Serve(const HttpHandler& handler) override {
    server_->set_pre_routing_handler(
        [&](const httplib::Request& request, httplib::Response& response) {
          // The library would cut any reply to the ranges asked for, unchecked, and compress it
          // with Brotli's slowest setting. It has no switch for either, and its request is not
          // constant.
          auto& amended = const_cast<httplib::Request&>(request);
          amended.ranges.clear();
          amended.headers.erase("Accept-Encoding");

          HttpResponse reply = handler({.method = request.method,
                                        .path = request.path,
                                        .params = {request.params.begin(), request.params.end()},
                                        .host = request.get_header_value("Host"),
                                        .authorization = request.get_header_value("Authorization"),
                                        .cookie = request.get_header_value("Cookie")});
          response.status = reply.status;
          response.body = std::move(reply.body);
          response.headers = {reply.headers.begin(), reply.headers.end()};
          response.set_header("Content-Type", reply.content_type);
          return httplib::Server::HandlerResponse::Handled;
        });
    server_->listen_after_bind();
  }

 private:
  const std::unique_ptr<httplib::Server> server_;
};

}  // namespace

HttpServer* MinisparkNewHttpServer(const char* certificate_file, const char* key_file) {
  std::unique_ptr<httplib::Server> server =
      *certificate_file == '\0' ? std::make_unique<httplib::Server>()
                                : std::make_unique<httplib::SSLServer>(certificate_file, key_file);
  return server->is_valid() ? new HttplibServer(std::move(server)) : nullptr;
}

}  // namespace minispark::ui
