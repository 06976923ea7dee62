#include "common/log_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <set>

#include "common/numbered_files.h"
#include "common/status.h"

namespace minispark {
namespace {

constexpr int kAppendFlags = O_WRONLY | O_CREAT | O_APPEND;
constexpr size_t kPieceBytes = 256 << 10;

absl::StatusOr<std::string> ReadUpTo(const File& file, uint64_t offset, uint64_t bytes) {
  MS_ASSIGN_OR_RETURN(const uint64_t size, file.Size());
  std::string text(std::min(bytes, size - std::min(size, offset)), '\0');
  MS_RETURN_IF_ERROR(file.Read(offset, text.data(), text.size()));
  return text;
}

}  // namespace

absl::StatusOr<LogFile> LogFile::Open(const std::string& path, const Config& config,
                                      bool takes_output) {
  LogFile log;
  MS_ASSIGN_OR_RETURN(log.file_, File::Open(path, kAppendFlags));
  log.max_bytes_ = config.Number(settings::kLogFileBytes);
  log.kept_files_ = config.Number(settings::kLogFiles);
  log.takes_output_ = takes_output;
  return log;
}

void LogFile::Append(std::string_view lines) {
  if (bytes_ >= max_bytes_) RotateIfFull();
  file_.Write(lines).IgnoreError();
  bytes_ += std::ssize(lines);
}

void LogFile::RotateIfFull() {
  bytes_ = static_cast<int64_t>(file_.Size().value_or(0));
  if (bytes_ < max_bytes_) return;
  const absl::StatusOr<File> next =
      File::Open(NumberedPath(file_.path(), number_ + 1), kAppendFlags);
  if (!next.ok()) return;
  dup3(next->fd(), file_.fd(), O_CLOEXEC);
  if (takes_output_) {
    for (const int fd : {STDOUT_FILENO, STDERR_FILENO}) dup2(next->fd(), fd);
  }
  bytes_ = 0;
  if (++number_ > kept_files_) unlink(NumberedPath(file_.path(), number_ - kept_files_).c_str());
}

absl::StatusOr<proto::LogPiece> ReadLogPiece(const std::string& path, uint64_t position) {
  MS_RETURN_IF_ERROR(File::OpenForRead(path).status());
  // Listed before reading: a file has its last line once the next one exists.
  const std::set<uint64_t> numbers = FileNumbers(path);
  proto::LogPiece piece;
  while (true) {
    const uint64_t number = position >> kFileOffsetBits;
    const absl::StatusOr<File> file = File::OpenForRead(NumberedPath(path, number));
    if (file.ok()) {
      MS_ASSIGN_OR_RETURN(*piece.mutable_text(),
                          ReadUpTo(*file, position - (number << kFileOffsetBits), kPieceBytes));
    } else if (!absl::IsNotFound(file.status())) {
      return file.status();
    }
    piece.set_next_position(position + piece.text().size());
    const auto later = numbers.upper_bound(number);
    if (!piece.text().empty() || later == numbers.end()) return piece;
    if (!file.ok() || *later != number + 1) piece.set_after_gap(true);
    position = *later << kFileOffsetBits;
  }
}

std::string_view LastLines(std::string_view text, size_t bytes) {
  if (text.size() <= bytes) return text;
  const size_t cut = text.find('\n', text.size() - bytes - 1);
  return text.substr(cut < text.size() - 1 ? cut + 1 : text.size() - bytes);
}

std::string LogTail(const std::string& path, uint64_t bytes) {
  const absl::StatusOr<File> file =
      File::OpenForRead(NumberedPath(path, *FileNumbers(path).rbegin()));
  if (!file.ok()) return "";
  const uint64_t size = file->Size().value_or(0);
  // One byte more shows whether the first line is whole.
  const uint64_t count = std::min(size, bytes + 1);
  return std::string(LastLines(ReadUpTo(*file, size - count, count).value_or(""), bytes));
}

}  // namespace minispark
