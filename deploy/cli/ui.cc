// `minispark ui`.

#include <unistd.h>

#include <csignal>

#include "common/file.h"
#include "common/host.h"
#include "common/rpc/address.h"
#include "common/rpc/credentials.h"
#include "common/status.h"
#include "deploy/cli/commands.h"
#include "deploy/ui/site.h"

namespace minispark::cli {
namespace {

// Spark's.
constexpr int kFirstPort = 4040;
constexpr int kPortsToTry = 16;

absl::StatusOr<std::unique_ptr<ui::HttpServer>> NewServer(const rpc::Address& address,
                                                          const rpc::Credentials& credentials) {
  if (address.IsLoopback()) return ui::HttpServer::Create("", "");
  if (credentials.certificate.empty()) {
    return absl::FailedPreconditionError(absl::StrFormat(
        "Listening on %s needs TLS. Run 'minispark certs' first, or reach the default address "
        "through 'ssh -L'.",
        address.ip));
  }
  return ui::HttpServer::Create(rpc::CredentialsDir() / rpc::kCertificateFile,
                                rpc::CredentialsDir() / rpc::kKeyFile);
}

absl::StatusOr<int> Bind(ui::HttpServer& server, const rpc::Address& address, int ports) {
  for (int i = 0; i < ports; ++i) {
    if (const int port = server.Bind(address.ip, address.port + i); port > 0) return port;
  }
  MS_RETURN_IF_ERROR(rpc::CheckBindable(address));
  return absl::UnavailableError("Cannot listen on " + address.ToString() + ". Try another --port.");
}

}  // namespace

absl::Status RunUi(const UiFlags& flags) {
  // It has nothing to save.
  for (const int signal : {SIGTERM, SIGINT}) std::signal(signal, [](int) { _exit(0); });
  MS_ASSIGN_OR_RETURN(const rpc::Credentials credentials, rpc::Credentials::Load());
  if (flags.viewer_token) {
    absl::PrintF("%s\n", ui::ViewerToken(credentials.token));
    return absl::OkStatus();
  }
  MS_ASSIGN_OR_RETURN(const rpc::Address address,
                      rpc::Address::Resolve(flags.host, flags.port.value_or(kFirstPort)));
  MS_ASSIGN_OR_RETURN(const auto server, NewServer(address, credentials));
  MS_ASSIGN_OR_RETURN(const int port, Bind(*server, address, flags.port ? 1 : kPortsToTry));

  const ui::Access access(credentials.token, address.IsWildcard() ? HostName() : flags.host, port,
                          /*tls=*/!address.IsLoopback());
  ui::Api api([&] { return DescribeCluster(flags.master); });
  absl::PrintF("The web UI is at %s, until Ctrl-C. Sign in with this link:\n%s\n", access.Url(),
               access.SignInUrl());
  MS_RETURN_IF_ERROR(FlushStandardOutput());
  server->Serve([&](const ui::HttpRequest& request) { return Respond(request, access, api); });
  return ErrnoError("go on listening on", access.Url());
}

}  // namespace minispark::cli
