#include "common/rpc/stream.h"

#include <absl/strings/str_cat.h>

#include <cstring>

#include "common/rpc/grpc_support.h"

namespace minispark::rpc {
namespace {

constexpr size_t kPieceBytes = 1 << 20;
constexpr int kBeatsPerTimeout = 6;
constexpr char kLastPiece = 0;
constexpr char kMorePieces = 1;

}  // namespace

Stream::Stream(EventLoop& loop, std::unique_ptr<Transport> transport, absl::Duration timeout)
    : loop_(loop),
      transport_(std::move(transport)),
      timeout_(timeout),
      piece_(std::make_unique<grpc::ByteBuffer>()) {}

Stream::~Stream() = default;

void Stream::StartRaw(RawHandler on_message, CloseHandler on_close) {
  on_message_ = std::move(on_message);
  on_close_ = std::move(on_close);
  loop_.AddCanceller(this, [self = shared_from_this()] { self->Cancel(); });
  ScheduleBeat();
  transport_->Open(loop_, [this, self = shared_from_this()](bool ok) {
    if (!ok) return Explain();
    can_write_ = true;
    WriteNext();
    ReadNext();
  });
}

void Stream::Send(const google::protobuf::MessageLite& message, std::string_view attachment) {
  if (ended_) return;
  const uint32_t head_size = message.ByteSizeLong();
  std::string head(reinterpret_cast<const char*>(&head_size), sizeof head_size);
  message.AppendToString(&head);
  outgoing_.emplace_back(1, kLastPiece);
  for (std::string_view rest : {std::string_view(head), attachment}) {
    while (!rest.empty()) {
      if (outgoing_.back().size() == kPieceBytes) {
        outgoing_.back()[0] = kMorePieces;
        outgoing_.emplace_back(1, kLastPiece);
      }
      const std::string_view part = rest.substr(0, kPieceBytes - outgoing_.back().size());
      outgoing_.back() += part;
      rest.remove_prefix(part.size());
    }
  }
  WriteNext();
}

void Stream::WriteNext() {
  if (!can_write_ || ended_ || outgoing_.empty()) return;
  can_write_ = false;
  // A failed write needs no handling: the pending read fails too.
  transport_->Write(ToByteBuffer(std::move(outgoing_.front())),
                    loop_.Tag([this, self = shared_from_this()](bool ok) {
                      can_write_ = ok;
                      WriteNext();
                    }));
  outgoing_.pop_front();
}

void Stream::Explain() {
  if (ended_) return;
  transport_->Explain(loop_,
                      [self = shared_from_this()](const absl::Status& why) { self->Fail(why); });
}

void Stream::ReadNext() {
  if (ended_) return;
  transport_->Read(piece_.get(), loop_.Tag([this, self = shared_from_this()](bool ok) {
    if (ended_) return;
    if (!ok) return Explain();
    OnPiece();
    ReadNext();
  }));
}

void Stream::OnPiece() {
  silent_beats_ = 0;
  const size_t start = incoming_.size();
  AppendTo(incoming_, *piece_);
  if (incoming_.size() == start) return;
  const bool last = incoming_[start] == kLastPiece;
  incoming_.erase(start, 1);
  if (!last) return;

  const std::string whole = std::exchange(incoming_, {});
  uint32_t head_size = 0;
  if (whole.size() >= sizeof head_size) std::memcpy(&head_size, whole.data(), sizeof head_size);
  const std::string_view body =
      std::string_view(whole).substr(std::min(whole.size(), sizeof head_size));
  // A copy, because the handler may cancel the stream and so drop itself.
  const RawHandler handler = on_message_;
  const Fate fate = transport_->FateOfNextMessage();
  if (fate.breaks) transport_->Cancel();
  for (int i = 0; i < fate.deliveries && !ended_; ++i) {
    if (head_size > body.size() || !handler(body.substr(0, head_size), body.substr(head_size))) {
      Fail(absl::DataLossError("it sent a malformed message"));
    }
  }
  if (fate.breaks) Fail(absl::UnavailableError("its connection closed"));
}

// Counting beats, not clock time, keeps a process that was itself paused from blaming its peer.
void Stream::ScheduleBeat() {
  loop_.After(timeout_ / kBeatsPerTimeout, [this, weak = weak_from_this()] {
    const std::shared_ptr<Stream> self = weak.lock();
    if (self == nullptr || ended_) return;
    if (++silent_beats_ > kBeatsPerTimeout) {
      Fail(absl::DeadlineExceededError(
          absl::StrCat("it was silent for ", absl::FormatDuration(timeout_))));
      return;
    }
    if (outgoing_.empty()) outgoing_.emplace_back();
    WriteNext();
    ScheduleBeat();
  });
}

void Stream::Fail(const absl::Status& why) {
  if (ended_) return;
  const CloseHandler on_close = std::move(on_close_);
  Cancel();
  on_close(why);
}

void Stream::Cancel() {
  if (std::exchange(ended_, true)) return;
  const std::shared_ptr<Stream> self = shared_from_this();
  transport_->Cancel();
  loop_.ForgetCanceller(this);
  outgoing_.clear();
  on_message_ = nullptr;
  on_close_ = nullptr;
}

}  // namespace minispark::rpc
