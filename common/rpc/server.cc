#include "common/rpc/server.h"

#include <absl/strings/numbers.h>
#include <grpcpp/generic/async_generic_service.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>

#include <map>

#include "common/rpc/grpc_support.h"
#include "common/rpc/proof.h"
#include "common/status.h"

namespace minispark::rpc {
namespace {

struct IncomingCall {
  std::string Metadata(const char* key) const { return ValueOf(context.client_metadata(), key); }

  grpc::GenericServerContext context;
  grpc::GenericServerAsyncReaderWriter stream{&context};
  grpc::ByteBuffer request;
};
using CallPtr = std::shared_ptr<IncomingCall>;

class ServerTransport : public Stream::Transport {
 public:
  ServerTransport(CallPtr call, Chaos& chaos) : call_(std::move(call)), chaos_(chaos) {}

  void Read(grpc::ByteBuffer* piece, void* tag) override { call_->stream.Read(piece, tag); }
  void Write(const grpc::ByteBuffer& piece, void* tag) override { call_->stream.Write(piece, tag); }
  void Cancel() override { call_->context.TryCancel(); }
  void Open(EventLoop& loop, std::function<void(bool)> begin) override {
    call_->stream.SendInitialMetadata(loop.Tag(std::move(begin)));
  }
  Fate FateOfNextMessage() override { return chaos_.FateOfNext(call_->context.method()); }
  void Explain(EventLoop& /*loop*/, Stream::CloseHandler done) override {
    done(absl::UnavailableError("its connection closed"));
  }

 private:
  CallPtr call_;
  Chaos& chaos_;
};

grpc::ByteBuffer ToByteBuffer(Reply reply) {
  auto* held = new Reply(std::move(reply));
  return HandOver(held, held->mutable_data(), held->size);
}

absl::StatusOr<std::shared_ptr<grpc::ServerCredentials>> SecurityFor(
    const Address& address, const Credentials& credentials) {
  if (address.IsLoopback()) return grpc::InsecureServerCredentials();
  if (address.IsWildcard()) {
    return absl::InvalidArgumentError(absl::StrFormat(
        "Cannot listen on %s: name the address at which other hosts reach this one.", address.ip));
  }
  if (credentials.certificate.empty()) {
    return absl::FailedPreconditionError(absl::StrFormat(
        "Listening on %s needs TLS. Run 'minispark certs' once, and copy %s to every host.",
        address.ip, CredentialsDir().string()));
  }
  grpc::SslServerCredentialsOptions options;
  options.pem_key_cert_pairs.push_back({credentials.private_key, credentials.certificate});
  return grpc::SslServerCredentials(options);
}

}  // namespace

Reply Reply::Of(std::string bytes) {
  const auto owner = std::make_shared<std::string>(std::move(bytes));
  return {owner, owner->data(), owner->size()};
}

Reply Reply::Allocate(size_t size) {
  const std::shared_ptr<char[]> owner(new char[size]);
  return {owner, owner.get(), size};
}

class Server::Impl {
 public:
  void Accept() {
    auto call = std::make_shared<IncomingCall>();
    service.RequestCall(&call->context, &call->stream, queue, queue,
                        loop->Tag([this, call](bool ok) {
                          if (!ok) return;
                          Accept();
                          Route(call);
                        }));
  }

  Address address;
  std::string token;
  int64_t listening_since = 0;
  std::map<std::string, RawHandler> unary_handlers;
  std::map<std::string, std::function<void(const std::shared_ptr<Stream>&)>> stream_handlers;
  grpc::AsyncGenericService service;
  grpc::ServerCompletionQueue* queue = nullptr;
  std::unique_ptr<EventLoop> loop;
  std::unique_ptr<grpc::Server> server;

 private:
  // Checks the caller's proof, and gives ours.
  absl::Status Admit(IncomingCall& call, std::string_view request) const {
    const std::string nonce = call.Metadata(kNonceKey);
    if (!IsSameProof(call.Metadata(kProofKey),
                     CallProof(token, nonce, address, call.context.method(), request))) {
      return absl::UnauthenticatedError(
          "wrong token. Copy secrets/token from the cluster's state folder to yours");
    }
    if (address.IsLoopback() && IsOlderThan(nonce, listening_since)) {
      return absl::UnavailableError("it has only just started");
    }
    call.context.AddInitialMetadata(kProofKey, ReplyProof(token, nonce));
    return absl::OkStatus();
  }

  void Route(const CallPtr& call) {
    const std::string& method = call->context.method();
    if (call->Metadata(kProtocolKey) != kProtocolVersion) {
      Finish(call, absl::FailedPreconditionError("it runs another version of minispark. Rebuild "
                                                 "the job, or restart the cluster"));
    } else if (const auto unary = unary_handlers.find(method); unary != unary_handlers.end()) {
      call->stream.Read(&call->request, loop->Tag([this, call, unary](bool ok) {
        Finish(call, ok ? Answer(*call, unary->second) : absl::InvalidArgumentError("no request"));
      }));
    } else if (const auto stream = stream_handlers.find(method); stream != stream_handlers.end()) {
      if (const absl::Status admitted = Admit(*call, ""); !admitted.ok()) {
        return Finish(call, admitted);
      }
      int64_t millis = 0;
      if (!absl::SimpleAtoi(call->Metadata(kTimeoutKey), &millis) || millis < 100) millis = 100;
      stream->second(std::make_shared<Stream>(
          *loop, std::make_unique<ServerTransport>(call, chaos_), absl::Milliseconds(millis)));
    } else {
      Finish(call, absl::UnimplementedError("it is not the kind of minispark process expected"));
    }
  }

  absl::StatusOr<Reply> Answer(IncomingCall& call, const RawHandler& handler) {
    std::string request;
    AppendTo(request, call.request);
    MS_RETURN_IF_ERROR(Admit(call, request));
    const Fate fate = chaos_.FateOfNext(call.context.method());
    absl::StatusOr<Reply> reply;
    for (int i = 0; i < fate.deliveries; ++i) reply = handler(request);
    if (fate.breaks) return absl::UnavailableError("its connection closed");
    return reply;
  }

  void Finish(const CallPtr& call, absl::StatusOr<Reply> reply) {
    void* tag = loop->Tag([call](bool) {});
    if (reply.ok()) {
      call->stream.WriteAndFinish(ToByteBuffer(*std::move(reply)), {}, grpc::Status::OK, tag);
    } else {
      call->stream.Finish(ToGrpc(reply.status()), tag);
    }
  }

  Chaos chaos_;
};

Server::Server() : impl_(std::make_unique<Impl>()) {}

absl::StatusOr<std::unique_ptr<Server>> Server::Listen(const Address& address,
                                                       const Credentials& credentials) {
  MS_ASSIGN_OR_RETURN(const auto security, SecurityFor(address, credentials));
  MS_RETURN_IF_ERROR(CheckBindable(address));
  std::unique_ptr<Server> server(new Server);
  Impl& impl = *server->impl_;
  impl.address = address;
  impl.token = credentials.token;

  grpc::ServerBuilder builder;
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  builder.AddChannelArgument(GRPC_ARG_ENABLE_CHANNELZ, 0);
  builder.AddListeningPort(address.ToString(), security, &impl.address.port);
  builder.RegisterAsyncGenericService(&impl.service);
  std::unique_ptr<grpc::ServerCompletionQueue> queue = builder.AddCompletionQueue();
  impl.queue = queue.get();
  impl.server = builder.BuildAndStart();
  impl.listening_since = NanosSinceBoot();
  impl.loop = std::make_unique<EventLoop>(std::move(queue));
  if (impl.server == nullptr) {
    return absl::UnavailableError(absl::StrFormat("Cannot listen on %s", address.ToString()));
  }
  return server;
}

Server::~Server() { Stop(); }

void Server::HandleRaw(const char* method, RawHandler handler) {
  impl_->unary_handlers[method] = std::move(handler);
}

void Server::HandleStream(const char* method,
                          std::function<void(const std::shared_ptr<Stream>&)> handler) {
  impl_->stream_handlers[method] = std::move(handler);
}

void Server::Serve() {
  loop().Post([this] { impl_->Accept(); });
}

void Server::Stop() {
  // Silently, or each handler would take the shutdown for the loss of its peer.
  impl_->loop->CancelStreams();
  if (impl_->server != nullptr) impl_->server->Shutdown(gpr_time_0(GPR_CLOCK_MONOTONIC));
  impl_->loop->Stop();
}

const Address& Server::address() const { return impl_->address; }

EventLoop& Server::loop() { return *impl_->loop; }

}  // namespace minispark::rpc
