#include "common/rpc/client.h"

#include <absl/strings/match.h>
#include <absl/synchronization/mutex.h>
#include <absl/time/clock.h>
#include <grpcpp/create_channel.h>
#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/security/credentials.h>

#include <cstring>
#include <map>
#include <mutex>
#include <optional>

#include "common/rpc/grpc_support.h"
#include "common/rpc/proof.h"
#include "common/status.h"

namespace minispark::rpc {
namespace {

// Debian builds Abseil with its check for deadlocks on, which costs every lock that gRPC takes.
[[gnu::constructor]] void SkipDeadlockCheck() {
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
}

constexpr int kAttempts = 3;
constexpr absl::Duration kRetryStep = absl::Milliseconds(150);

// A call's context, with what the server must answer to be believed.
struct ProvenContext : grpc::ClientContext {
  void Prove(const std::string& token, const Address& server, const char* method,
             std::string_view request) {
    const std::string nonce = NewNonce();
    AddMetadata(kProtocolKey, kProtocolVersion);
    AddMetadata(kNonceKey, nonce);
    AddMetadata(kProofKey, CallProof(token, nonce, server, method, request));
    expected_proof = ReplyProof(token, nonce);
  }

  bool ServerIsProven() const {
    return IsSameProof(ValueOf(GetServerInitialMetadata(), kProofKey), expected_proof);
  }

  std::string expected_proof;
};

absl::Status Impostor() {
  return absl::UnauthenticatedError("what listens there does not have the cluster's token");
}

class ClientTransport : public Stream::Transport {
 public:
  void Read(grpc::ByteBuffer* piece, void* tag) override { call->Read(piece, tag); }
  void Write(const grpc::ByteBuffer& piece, void* tag) override { call->Write(piece, tag); }
  void Cancel() override { context.TryCancel(); }

  // Nothing is sent to a server before it has given its proof.
  void Open(EventLoop& loop, std::function<void(bool)> begin) override {
    call->StartCall(loop.Tag([this, &loop, begin = std::move(begin)](bool started) {
      if (!started) return begin(false);
      call->ReadInitialMetadata(loop.Tag([this, begin](bool ok) {
        proven_ = ok && context.ServerIsProven();
        begin(proven_);
      }));
    }));
  }

  void Explain(EventLoop& loop, Stream::CloseHandler done) override {
    call->Finish(&status_, loop.Tag([this, done = std::move(done)](bool) {
      if (!status_.ok()) return done(FromGrpc(status_));
      done(proven_ ? absl::UnavailableError("its connection closed") : Impostor());
    }));
  }

  ProvenContext context;
  std::unique_ptr<grpc::GenericClientAsyncReaderWriter> call;

 private:
  grpc::Status status_;
  bool proven_ = false;
};

}  // namespace

struct PendingCall::State {
  void Attempt() {
    ++attempts;
    call = nullptr;
    context.emplace().Prove(token, address, method, request);
    context->set_deadline(absl::ToChronoTime(absl::Now() + timeout));
    call = grpc::GenericStub(channel).PrepareUnaryCall(&*context, method, ToByteBuffer(request),
                                                       &queue);
    call->StartCall();
    call->Finish(&reply, &status, this);
  }

  std::shared_ptr<grpc::Channel> channel;
  std::string token;
  Address address;
  const char* method = nullptr;
  std::string request;
  absl::Duration timeout;

  grpc::CompletionQueue queue;
  std::optional<ProvenContext> context;
  std::unique_ptr<grpc::GenericClientAsyncResponseReader> call;
  grpc::ByteBuffer reply;
  grpc::Status status;
  int attempts = 0;
  bool finished = false;

  std::vector<grpc::Slice> slices;
  size_t next_slice = 0;
  size_t slice_offset = 0;
  size_t remaining = 0;
};

PendingCall::PendingCall() : state_(std::make_unique<State>()) {}

PendingCall::~PendingCall() {
  if (!state_->finished) state_->context->TryCancel();
  state_->queue.Shutdown();
  void* tag = nullptr;
  for (bool ok = false; state_->queue.Next(&tag, &ok);) {
  }
}

absl::Status PendingCall::Wait(const std::function<bool()>& give_up) {
  State& state = *state_;
  while (!state.finished) {
    void* tag = nullptr;
    bool ok = false;
    const auto poll = std::chrono::system_clock::now() + std::chrono::milliseconds(50);
    if (state.queue.AsyncNext(&tag, &ok, poll) != grpc::CompletionQueue::GOT_EVENT) {
      if (give_up && give_up()) return absl::CancelledError("the call was abandoned");
    } else if (state.status.error_code() == grpc::UNAVAILABLE && state.attempts < kAttempts) {
      absl::SleepFor(kRetryStep * (state.attempts - 1));
      state.Attempt();
    } else {
      state.finished = true;
      state.slices = SlicesOf(state.reply);
      state.remaining = state.reply.Length();
    }
  }
  if (state.status.ok() && !state.context->ServerIsProven()) return Impostor();
  return FromGrpc(state.status);
}

size_t PendingCall::remaining() const { return state_->remaining; }

void PendingCall::Take(char* out, size_t size) {
  State& state = *state_;
  state.remaining -= size;
  while (size > 0) {
    const grpc::Slice& slice = state.slices[state.next_slice];
    const size_t count = std::min(size, slice.size() - state.slice_offset);
    std::memcpy(out, slice.begin() + state.slice_offset, count);
    out += count;
    size -= count;
    state.slice_offset += count;
    if (state.slice_offset == slice.size()) {
      ++state.next_slice;
      state.slice_offset = 0;
    }
  }
}

class Client::Impl {
 public:
  Impl(Credentials credentials, absl::Duration call_timeout)
      : timeout(call_timeout), credentials_(std::move(credentials)) {}

  absl::StatusOr<std::shared_ptr<grpc::Channel>> NewChannel(const Address& address) const {
    grpc::ChannelArguments arguments;
    arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
    arguments.SetInt(GRPC_ARG_ENABLE_RETRIES, 0);
    arguments.SetInt(GRPC_ARG_ENABLE_CHANNELZ, 0);
    arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
    arguments.SetInt(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, 100);
    arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 1000);
    // The block list of a whole shuffle is the one reply that may be large.
    arguments.SetMaxReceiveMessageSize(512 << 20);
    std::shared_ptr<grpc::ChannelCredentials> security = grpc::InsecureChannelCredentials();
    if (!address.IsLoopback()) {
      if (credentials_.certificate.empty()) {
        return absl::FailedPreconditionError(absl::StrFormat(
            "another host needs TLS. Copy the cluster's secrets to %s", CredentialsDir().string()));
      }
      security = grpc::SslCredentials({.pem_root_certs = credentials_.certificate});
      arguments.SetSslTargetNameOverride(kCertificateName);
    }
    return grpc::CreateCustomChannel((address.IsIpv6() ? "ipv6:" : "ipv4:") + address.ToString(),
                                     security, arguments);
  }

  using Peer = std::pair<Address, std::shared_ptr<grpc::Channel>>;

  absl::StatusOr<Peer> SharedChannel(const std::string& address) {
    const std::lock_guard lock(mutex_);
    Peer& peer = peers_[address];
    if (peer.second == nullptr) {
      MS_ASSIGN_OR_RETURN(peer.first, Address::Parse(address));
      MS_ASSIGN_OR_RETURN(peer.second, NewChannel(peer.first));
    }
    return peer;
  }

  const std::string& token() const { return credentials_.token; }

  const absl::Duration timeout;

 private:
  const Credentials credentials_;
  std::mutex mutex_;
  std::map<std::string, Peer> peers_;
};

Client::Client(Credentials credentials, absl::Duration timeout)
    : impl_(std::make_unique<Impl>(std::move(credentials), timeout)) {}

Client::~Client() = default;

absl::StatusOr<std::unique_ptr<PendingCall>> Client::Start(
    const std::string& address, const char* method, const google::protobuf::MessageLite& request) {
  MS_ASSIGN_OR_RETURN(Impl::Peer peer, impl_->SharedChannel(address));
  std::unique_ptr<PendingCall> pending(new PendingCall);
  PendingCall::State& state = *pending->state_;
  std::tie(state.address, state.channel) = std::move(peer);
  state.token = impl_->token();
  state.method = method;
  state.request = request.SerializeAsString();
  state.timeout = impl_->timeout;
  state.Attempt();
  return pending;
}

absl::StatusOr<std::string> Client::Call(const std::string& address, const char* method,
                                         const google::protobuf::MessageLite& request,
                                         const std::function<bool()>& give_up) {
  MS_ASSIGN_OR_RETURN(const auto pending, Start(address, method, request));
  MS_RETURN_IF_ERROR(pending->Wait(give_up));
  std::string reply(pending->remaining(), '\0');
  pending->Take(reply.data(), reply.size());
  return reply;
}

absl::StatusOr<std::shared_ptr<Stream>> Client::OpenStream(EventLoop& loop, const Address& address,
                                                           const char* method) {
  MS_ASSIGN_OR_RETURN(const auto channel, impl_->NewChannel(address));
  auto transport = std::make_unique<ClientTransport>();
  transport->context.Prove(impl_->token(), address, method, "");
  transport->context.AddMetadata(kTimeoutKey,
                                 std::to_string(absl::ToInt64Milliseconds(impl_->timeout)));
  transport->call =
      grpc::GenericStub(channel).PrepareCall(&transport->context, method, loop.queue());
  return std::make_shared<Stream>(loop, std::move(transport), impl_->timeout);
}

std::string DescribeFailure(const absl::Status& status) {
  if (absl::StrContains(status.message(), "Connection refused")) return "nothing listens there";
  if (status.message() == "Deadline Exceeded") return "it did not answer in time";
  if (absl::IsCancelled(status) || status.message() == "Socket closed" ||
      status.message() == "Cancelling all calls") {
    return "its connection closed";
  }
  return MessageOf(status);
}

}  // namespace minispark::rpc
