// Our files as Arrow's readers and writers take them.
#pragma once

#include <arrow/buffer.h>
#include <arrow/io/interfaces.h>

#include "common/status.h"
#include "common/storage/file_system.h"
#include "executor/sql/formats/stored_file.h"
#include "executor/sql/formats/stored_values.h"

namespace minispark::sql {

// For what a reader gives.
template <class T>
T Checked(arrow::Result<T> result) {
  if (!result.ok()) throw DamagedData(result.status().message());
  return *std::move(result);
}

class ArrowInput : public arrow::io::RandomAccessFile {
 public:
  explicit ArrowInput(StoredFile& file) : file_(file) {}

  arrow::Status Close() override { return {}; }
  bool closed() const override { return false; }
  arrow::Result<int64_t> GetSize() override { return file_.size(); }
  arrow::Result<int64_t> Tell() const override { return position_; }
  arrow::Status Seek(int64_t position) override {
    position_ = position;
    return {};
  }

  arrow::Result<int64_t> Read(int64_t size, void* out) override {
    size = std::max<int64_t>(0, std::min(size, file_.size() - position_));
    file_.Read(position_, size, static_cast<char*>(out));
    position_ += size;
    return size;
  }
  arrow::Result<std::shared_ptr<arrow::Buffer>> Read(int64_t size) override {
    ARROW_ASSIGN_OR_RAISE(const std::shared_ptr<arrow::Buffer> buffer, arrow::AllocateBuffer(size));
    return arrow::SliceBuffer(buffer, 0, *Read(size, buffer->mutable_data()));
  }

 private:
  StoredFile& file_;
  int64_t position_ = 0;
};

inline void CheckWritten(const arrow::Status& status) {
  if (!status.ok()) throw Error("Cannot write a file: " + status.message());
}

class ArrowOutput : public arrow::io::OutputStream {
 public:
  explicit ArrowOutput(std::unique_ptr<OutputFile> file) : file_(std::move(file)) {}

  using OutputStream::Write;
  arrow::Status Write(const void* data, int64_t size) override {
    position_ += size;
    return Convert(file_->Write({static_cast<const char*>(data), static_cast<size_t>(size)}));
  }
  arrow::Status Close() override {
    return std::exchange(is_closed_, true) ? arrow::Status() : Convert(file_->Close());
  }
  bool closed() const override { return is_closed_; }
  arrow::Result<int64_t> Tell() const override { return position_; }

 private:
  static arrow::Status Convert(const absl::Status& status) {
    return status.ok() ? arrow::Status() : arrow::Status::IOError(MessageOf(status));
  }

  const std::unique_ptr<OutputFile> file_;
  int64_t position_ = 0;
  bool is_closed_ = false;
};

}  // namespace minispark::sql
