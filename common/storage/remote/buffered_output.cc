#include "common/storage/remote/buffered_output.h"

#include <future>

#include "common/status.h"

namespace minispark::remote {
namespace {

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
      std::swap(filling_, sending_);
      filling_.clear();
      sent_ = std::async(std::launch::async, [this] { return upload_->AddPart(sending_); });
    }
    filling_ += bytes;
    return absl::OkStatus();
  }

  absl::Status Close() override {
    MS_RETURN_IF_ERROR(AwaitPart());
    return status_ = upload_->Finish(filling_);
  }

 private:
  absl::Status AwaitPart() {
    if (sent_.valid()) status_ = sent_.get();
    return status_;
  }

  const std::unique_ptr<Upload> upload_;
  size_t part_bytes_;
  std::string filling_;
  std::string sending_;
  absl::Status status_;
  // Last, so that it is awaited before the rest is destroyed.
  std::future<absl::Status> sent_;
};

}  // namespace

std::unique_ptr<OutputFile> Buffered(std::unique_ptr<Upload> upload) {
  return std::make_unique<BufferedOutput>(std::move(upload));
}

}  // namespace minispark::remote
