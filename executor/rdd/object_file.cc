#include "executor/rdd/object_file.h"

#include "common/status.h"
#include "common/storage/file_system.h"

namespace minispark::internal {
namespace {

constexpr std::string_view kMagic = "minispark objects ";
constexpr std::string_view kFirstLine = "minispark objects 1\n";

class FrameScanner {
 public:
  explicit FrameScanner(const TextPiece& piece) : path_(piece.path), size_(piece.file_size) {
    FileSystem* file_system = ValueOrThrow(FileSystem::For(path_));
    file_ = InputOrThrow(file_system->Open({path_, size_, piece.file_version}));
    std::string line(std::min<uint64_t>(size_, kFirstLine.size()), '\0');
    ThrowIfError(file_->Read(0, line.data(), line.size()));
    if (line != kFirstLine) {
      throw PermanentError(path_ + (line.starts_with(kMagic) ? " is from a newer minispark."
                                                             : " is not an object file."));
    }
  }

  const Frame& Next() {
    std::array<char, Frame::kHeaderBytes> header = {};
    if (size_ - offset_ < header.size()) Fail("is cut short");
    ThrowIfError(file_->Read(offset_, header.data(), header.size()));
    const size_t length = Frame::LengthOf({header.data(), header.size()});
    if (length > size_ - offset_) Fail("is cut short or damaged");
    ThrowIfError(file_->Read(offset_, frame_.Prepare(length), length));
    if (!frame_.Verify()) Fail("is damaged");
    offset_ += length;
    return frame_;
  }

  void ReadAhead() { file_->WillRead({{offset_, size_ - offset_}}); }

  bool at_end() const { return offset_ == size_; }

  [[noreturn]] void Fail(const char* what) const {
    throw PermanentError(absl::StrFormat("%s %s at byte %d.", path_, what, offset_));
  }

 private:
  const std::string& path_;
  const uint64_t size_;
  std::unique_ptr<InputFile> file_;
  uint64_t offset_ = kFirstLine.size();
  Frame frame_;
};

}  // namespace

ObjectWriter::ObjectWriter(TaskContext& task, const StagingSpec& spec, const ObjectHeader& header)
    : task_(task), file_(task, spec) {
  file_.buffer().Append(kFirstLine);
  Frame::Encode(Serialize(header), 0, file_.buffer());
}

void ObjectWriter::EndFrame() {
  Frame::Encode(frame_.view(), frame_rows_, file_.buffer());
  file_.WriteIfFull();
  rows_ += std::exchange(frame_rows_, 0);
  frame_.Clear();
}

void ObjectWriter::Commit() {
  if (frame_rows_ > 0) EndFrame();
  Frame::Encode(Serialize(rows_), 0, file_.buffer());
  file_.Commit();
  task_.metrics.output_rows += rows_;
}

ObjectHeader ReadObjectFile(const TextPiece& file,
                            const std::function<void(const Frame&)>& consume) {
  FrameScanner scanner(file);
  auto header = Deserialize<ObjectHeader>(scanner.Next().payload());
  if (consume) scanner.ReadAhead();
  for (uint64_t rows = 0; consume;) {
    const Frame& frame = scanner.Next();
    if (frame.rows() == 0) {
      if (frame.payload() != Serialize(rows) || !scanner.at_end()) scanner.Fail("is damaged");
      break;
    }
    consume(frame);
    rows += frame.rows();
  }
  return header;
}

}  // namespace minispark::internal
