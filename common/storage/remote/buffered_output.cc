#include "common/storage/remote/buffered_output.h"

#include <future>
#include <semaphore>
#include <utility>

#include "common/status.h"

namespace minispark::remote {
namespace {

constexpr int kMostInBackground = 8;

class BufferedOutput : public OutputFile {
 public:
  explicit BufferedOutput(std::unique_ptr<Upload> upload)
      : upload_(std::move(upload)), part_bytes_(upload_->part_bytes()) {}

  absl::Status Write(std::string_view bytes) override {
    while (filling_.size() + bytes.size() > part_bytes_) {
      const size_t fitting = part_bytes_ - filling_.size();
      filling_ += bytes.substr(0, fitting);
      bytes.remove_prefix(fitting);
      MS_RETURN_IF_ERROR(AwaitPart());
      part_bytes_ = upload_->part_bytes();
      MS_RETURN_IF_ERROR(SendPart());
      filling_.reserve(part_bytes_);
    }
    filling_ += bytes;
    return absl::OkStatus();
  }

  absl::Status Close() override {
    MS_RETURN_IF_ERROR(AwaitPart());
    return status_ = upload_->Finish(filling_);
  }

 private:
  // In the background, unless the process already holds many parts for that.
  absl::Status SendPart() {
    static std::counting_semaphore<> places(kMostInBackground);
    if (!places.try_acquire()) {
      status_ = upload_->AddPart(filling_);
      filling_.clear();
      return status_;
    }
    sent_ = std::async(std::launch::async, [this, part = std::exchange(filling_, {})]() mutable {
      absl::Status status = upload_->AddPart(part);
      std::string().swap(part);
      places.release();
      return status;
    });
    return absl::OkStatus();
  }

  absl::Status AwaitPart() {
    if (sent_.valid()) status_ = sent_.get();
    return status_;
  }

  const std::unique_ptr<Upload> upload_;
  size_t part_bytes_;
  std::string filling_;
  absl::Status status_;
  // Last, so that it is awaited before the rest is destroyed.
  std::future<absl::Status> sent_;
};

}  // namespace

std::unique_ptr<OutputFile> Buffered(std::unique_ptr<Upload> upload) {
  return std::make_unique<BufferedOutput>(std::move(upload));
}

}  // namespace minispark::remote
