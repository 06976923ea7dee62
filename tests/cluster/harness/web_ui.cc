#include "tests/cluster/harness/web_ui.h"

#include <httplib.h>

#include "common/error.h"
#include "tests/support/text.h"

namespace minispark::test {
namespace {

Command UiCommand(Command flags) {
  flags.insert(flags.begin(), {"ui", "--port", "0"});
  return flags;
}

}  // namespace

std::string HttpReply::Header(const std::string& name) const {
  const auto found = headers.find(name);
  return found == headers.end() ? "" : found->second;
}

WebUi::WebUi(const Cluster& cluster, const Command& flags)
    : process_(cluster.Launch(UiCommand(flags))) {
  WaitUntil("the web UI has printed its link", [this] {
    if (!process_.err().empty()) throw Error(process_.err());
    return std::ranges::count(process_.out(), '\n') == 2;
  });
  sign_in_url_ = PlainLines(process_.out()).back();
  token_ = PlainLines(Contents(cluster.state_dir() + "/secrets/token")).front();
}

HttpReply WebUi::Send(const std::string& target, const Headers& headers,
                      const std::string& method) const {
  const std::string scheme = sign_in_url_.substr(0, sign_in_url_.find(':'));
  httplib::Client client(scheme + "://127.0.0.1:" + std::to_string(port()));
  client.enable_server_certificate_verification(false);
  client.set_url_encode(false);
  client.set_read_timeout(60);
  httplib::Request request;
  request.method = method;
  request.path = target;
  request.headers = {headers.begin(), headers.end()};
  const httplib::Result result = client.send(request);
  if (!result) return {};
  return {result->status, result->body, {result->headers.begin(), result->headers.end()}};
}

Headers WebUi::WithToken(Headers others) const {
  others.emplace("Authorization", "Bearer " + token_);
  return others;
}

std::string WebUi::Text(const std::string& target) const {
  const HttpReply reply = Send(target, WithToken());
  if (reply.status == 200) return reply.body;
  throw Error(target + " gave " + std::to_string(reply.status) + ": " + reply.body);
}

}  // namespace minispark::test
