#include "common/rpc/client.h"

#include <absl/strings/match.h>
#include <absl/time/clock.h>
#include <grpcpp/create_channel.h>
#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/security/credentials.h>

#include <cstring>
#include <map>
#include <mutex>

#include "common/rpc/grpc_support.h"
#include "common/status.h"

namespace minispark::rpc {
namespace {

class ClientTransport : public Stream::Transport {
 public:
  void Read(grpc::ByteBuffer* piece, void* tag) override { call->Read(piece, tag); }
  void Write(const grpc::ByteBuffer& piece, void* tag) override { call->Write(piece, tag); }
  void Cancel() override { context.TryCancel(); }

  void Open(EventLoop& loop, std::function<void()> begin) override {
    // If the call cannot start, the first read fails and `Explain` says why.
    call->StartCall(loop.Tag([begin = std::move(begin)](bool) { begin(); }));
  }

  void Explain(EventLoop& loop, Stream::CloseHandler done) override {
    call->Finish(&status_, loop.Tag([this, done = std::move(done)](bool) {
      done(status_.ok() ? absl::UnavailableError("its connection closed") : FromGrpc(status_));
    }));
  }

  grpc::ClientContext context;
  std::unique_ptr<grpc::GenericClientAsyncReaderWriter> call;

 private:
  grpc::Status status_;
};

}  // namespace

struct PendingCall::State {
  grpc::CompletionQueue queue;
  grpc::ClientContext context;
  std::unique_ptr<grpc::GenericClientAsyncResponseReader> call;
  grpc::ByteBuffer reply;
  grpc::Status status;
  bool finished = false;

  std::vector<grpc::Slice> slices;
  size_t next_slice = 0;
  size_t slice_offset = 0;
  size_t remaining = 0;
};

PendingCall::PendingCall() : state_(std::make_unique<State>()) {}

PendingCall::~PendingCall() {
  if (!state_->finished) state_->context.TryCancel();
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
    if (state.queue.AsyncNext(&tag, &ok, poll) == grpc::CompletionQueue::GOT_EVENT) {
      state.finished = true;
      state.slices = SlicesOf(state.reply);
      state.remaining = state.reply.Length();
    } else if (give_up && give_up()) {
      return absl::CancelledError("the call was abandoned");
    }
  }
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

  absl::StatusOr<std::shared_ptr<grpc::Channel>> SharedChannel(const std::string& address) {
    const std::lock_guard lock(mutex_);
    std::shared_ptr<grpc::Channel>& channel = channels_[address];
    if (channel == nullptr) {
      MS_ASSIGN_OR_RETURN(const Address parsed, Address::Parse(address));
      MS_ASSIGN_OR_RETURN(channel, NewChannel(parsed));
    }
    return channel;
  }

  void Identify(grpc::ClientContext& context) const {
    context.AddMetadata(kTokenKey, credentials_.token);
    context.AddMetadata(kProtocolKey, kProtocolVersion);
  }

  const absl::Duration timeout;

 private:
  const Credentials credentials_;
  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<grpc::Channel>> channels_;
};

Client::Client(Credentials credentials, absl::Duration timeout)
    : impl_(std::make_unique<Impl>(std::move(credentials), timeout)) {}

Client::~Client() = default;

absl::StatusOr<std::unique_ptr<PendingCall>> Client::Start(
    const std::string& address, const char* method, const google::protobuf::MessageLite& request) {
  MS_ASSIGN_OR_RETURN(const auto channel, impl_->SharedChannel(address));
  std::unique_ptr<PendingCall> pending(new PendingCall);
  PendingCall::State& state = *pending->state_;
  impl_->Identify(state.context);
  state.context.set_deadline(absl::ToChronoTime(absl::Now() + impl_->timeout));
  state.call = grpc::GenericStub(channel).PrepareUnaryCall(
      &state.context, method, ToByteBuffer(request.SerializeAsString()), &state.queue);
  state.call->StartCall();
  state.call->Finish(&state.reply, &state.status, &state);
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
  impl_->Identify(transport->context);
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
