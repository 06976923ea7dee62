#include "driver/connect/transport.h"

#include <absl/strings/strip.h>
#include <grpcpp/generic/async_generic_service.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>
#include <netinet/in.h>
#include <unistd.h>

#include <future>
#include <thread>

#include "common/rpc/grpc_support.h"
#include "common/rpc/proof.h"
#include "common/status.h"

namespace minispark::connect {
namespace {

constexpr const char* kService = "/spark.connect.SparkConnectService/";
constexpr int kKeepaliveMillis = 300'000;
// A larger message may nest too deeply for the poller's stack.
constexpr size_t kMostQuickBytes = 1024;

using Completion = std::function<void(bool ok)>;

void* Tag(Completion completion) { return new Completion(std::move(completion)); }

// Calls `start` with a tag, and waits for it.
template <class Start>
bool Await(Start start) {
  const auto done = std::make_shared<std::promise<bool>>();
  std::future<bool> result = done->get_future();
  start(Tag([done](bool ok) { done->set_value(ok); }));
  return result.get();
}

class GrpcCall final : public Call {
 public:
  std::string method() const override {
    return std::string(absl::StripPrefix(context.method(), kService));
  }

  bool Read(std::string& message) override {
    grpc::ByteBuffer buffer;
    buffer.Swap(&first);
    if (!buffer.Valid() && !Await([&](void* tag) { stream.Read(&buffer, tag); })) return false;
    message.clear();
    message.reserve(buffer.Length());
    rpc::AppendTo(message, buffer);
    return true;
  }

  bool Write(std::string head, const rpc::Reply& rest) override {
    std::vector<grpc::Slice> slices = rpc::SlicesOf(rpc::ToByteBuffer(std::move(head)));
    if (rest.size > 0) {
      const auto held = rpc::HandOver(new rpc::Reply(rest), rest.mutable_data(), rest.size);
      slices.push_back(rpc::SlicesOf(held).at(0));
    }
    const grpc::ByteBuffer message(slices.data(), slices.size());
    return Await([&](void* tag) { stream.Write(message, tag); });
  }

  void Answer(std::string message) override { last = rpc::ToByteBuffer(std::move(message)); }

  grpc::ByteBuffer first;
  grpc::ByteBuffer last;
  grpc::GenericServerContext context;
  grpc::GenericServerAsyncReaderWriter stream{&context};
};
using CallPtr = std::shared_ptr<GrpcCall>;

void Finish(const CallPtr& call, const Outcome& outcome) {
  void* tag = Tag([call](bool /*ok*/) {});
  if (outcome.status.ok() && call->last.Valid())
    return call->stream.WriteAndFinish(call->last, {}, grpc::Status::OK, tag);
  call->stream.Finish({static_cast<grpc::StatusCode>(outcome.status.code()),
                       MessageOf(outcome.status), outcome.details},
                      tag);
}

int FreePort() {
  sockaddr_in address = {.sin_family = AF_INET};
  socklen_t size = sizeof address;
  auto* any = reinterpret_cast<sockaddr*>(&address);
  const int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  const bool found = bind(fd, any, size) == 0 && getsockname(fd, any, &size) == 0;
  const absl::Status status = found ? absl::OkStatus() : ErrnoError("find", "a free port");
  close(fd);
  ThrowIfError(status);
  return ntohs(address.sin_port);
}

// The client takes "localhost" for both loopback addresses, so no other account may get either.
std::vector<rpc::Address> AddressesOf(const Endpoint& endpoint) {
  const std::string host = endpoint.host.empty() ? "127.0.0.1" : endpoint.host;
  std::vector addresses = {ValueOrThrow(rpc::Address::Resolve(host, endpoint.port))};
  if (endpoint.certificate.empty() && !addresses[0].IsLoopback())
    throw Error("Listening on " + host + " needs TLS. Pass --certificate and --key.");
  if (endpoint.port == 0) addresses[0].port = FreePort();
  ThrowIfError(rpc::CheckBindable(addresses[0]));
  if (endpoint.host.empty() && rpc::CheckBindable({"::1", 0}).ok())
    ThrowIfError(
        rpc::CheckBindable(addresses.emplace_back(rpc::Address{"::1", addresses[0].port})));
  return addresses;
}

std::shared_ptr<grpc::ServerCredentials> SecurityOf(const Endpoint& endpoint) {
  if (endpoint.certificate.empty()) return grpc::InsecureServerCredentials();
  grpc::SslServerCredentialsOptions options;
  options.pem_key_cert_pairs.push_back({endpoint.private_key, endpoint.certificate});
  return grpc::SslServerCredentials(options);
}

}  // namespace

class Listener::Impl {
 public:
  void Accept() {
    const auto call = std::make_shared<GrpcCall>();
    service.RequestCall(&call->context, &call->stream, queue.get(), queue.get(),
                        Tag([this, call](bool ok) {
                          const std::lock_guard lock(stopping_mutex);
                          if (!ok || stopping) return;
                          Accept();
                          Route(call);
                        }));
  }

  void Route(const CallPtr& call) {
    const std::string offered = rpc::ValueOf(call->context.client_metadata(), "authorization");
    if (!rpc::IsSameProof(offered, authorization)) {
      Finish(call, {absl::UnauthenticatedError(
                       "The token is missing or wrong. 'minispark connect url' prints it.")});
      return;
    }
    call->stream.Read(&call->first, Tag([this, call](bool ok) {
      const std::lock_guard lock(stopping_mutex);
      if (stopping) return;
      if (!ok) return Finish(call, {absl::InvalidArgumentError("The call has no request.")});
      Serve(call);
    }));
  }

  void Serve(const CallPtr& call) {
    const auto handle = [this, call] { Finish(call, handler(*call)); };
    if (call->first.Length() <= kMostQuickBytes && quick.contains(call->method())) return handle();
    if (!threads.Run(handle))
      Finish(call, {absl::ResourceExhaustedError("The server has too many calls at once.")});
  }

  void Poll() {
    void* tag = nullptr;
    for (bool ok = false; queue->Next(&tag, &ok);)
      (*std::unique_ptr<Completion>(static_cast<Completion*>(tag)))(ok);
  }

  Threads& threads;
  const std::set<std::string> quick;
  const std::function<Outcome(Call&)> handler;
  const std::string authorization;
  int port = 0;
  grpc::AsyncGenericService service;
  std::unique_ptr<grpc::ServerCompletionQueue> queue;
  std::unique_ptr<grpc::Server> server;
  std::thread poller;
  std::mutex stopping_mutex;
  bool stopping = false;
};

Listener::Listener(const Endpoint& endpoint, Threads& threads, std::set<std::string> quick,
                   std::function<Outcome(Call&)> handler)
    : impl_(new Impl{threads, std::move(quick), std::move(handler), "Bearer " + endpoint.token}) {
  grpc::ServerBuilder builder;
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  builder.AddChannelArgument(GRPC_ARG_ENABLE_CHANNELZ, 0);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, kKeepaliveMillis);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, kKeepaliveMillis);
  builder.SetMaxReceiveMessageSize(kMaxMessageBytes);
  for (const rpc::Address& address : AddressesOf(endpoint)) {
    builder.AddListeningPort(address.ToString(), SecurityOf(endpoint));
    impl_->port = address.port;
  }
  builder.RegisterAsyncGenericService(&impl_->service);
  impl_->queue = builder.AddCompletionQueue();
  impl_->server = builder.BuildAndStart();
  if (impl_->server == nullptr) {
    throw Error("Cannot listen on port " + std::to_string(impl_->port) +
                (endpoint.certificate.empty() ? "." : " with that certificate and key."));
  }
  impl_->Accept();
  impl_->poller = std::thread([this] { impl_->Poll(); });
}

Listener::~Listener() {
  {
    const std::lock_guard lock(impl_->stopping_mutex);
    impl_->stopping = true;
  }
  impl_->server->Shutdown(gpr_time_0(GPR_CLOCK_MONOTONIC));
  impl_->threads.AwaitIdle();
  impl_->queue->Shutdown();
  impl_->poller.join();
  impl_->server.reset();
}

int Listener::port() const { return impl_->port; }

}  // namespace minispark::connect
