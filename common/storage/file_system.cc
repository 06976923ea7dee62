#include "common/storage/file_system.h"

#include "common/status.h"
#include "common/storage/local_file_system.h"
#include "common/storage/plugin_loader.h"

namespace minispark {
namespace {

absl::StatusOr<std::vector<FileInfo>> ListOne(const std::string& pattern) {
  MS_ASSIGN_OR_RETURN(FileSystem * file_system, FileSystem::For(pattern));
  return file_system->List(pattern);
}

// Commas between braces belong to a glob.
std::vector<std::string> SplitAtCommas(const std::string& patterns) {
  std::vector<std::string> parts(1);
  int depth = 0;
  for (const char c : patterns) {
    depth += (c == '{') - (c == '}');
    if (c == ',' && depth == 0) {
      parts.emplace_back();
    } else {
      parts.back() += c;
    }
  }
  return parts;
}

}  // namespace

bool IsRemote(std::string_view path) {
  if (path.starts_with("hdfs:/")) return true;
  const size_t scheme_end = path.find("://");
  return scheme_end != std::string::npos && path.find('/') > scheme_end &&
         !path.starts_with("file:");
}

absl::StatusOr<FileSystem*> FileSystem::For(const std::string& path) {
  if (!IsRemote(path)) return &LocalFileSystem();
  return FileSystemOfScheme(path.substr(0, path.find(':')));
}

absl::StatusOr<std::string> ReadWhole(const std::string& path) {
  MS_ASSIGN_OR_RETURN(FileSystem * file_system, FileSystem::For(path));
  MS_ASSIGN_OR_RETURN(const FolderEntry entry, file_system->Inspect(path));
  if (entry.is_folder) return absl::InvalidArgumentError(path + " is a folder, not a file.");
  return ReadWhole(entry.file);
}

absl::StatusOr<std::string> ReadWhole(const FileInfo& file) {
  MS_ASSIGN_OR_RETURN(FileSystem * file_system, FileSystem::For(file.path));
  MS_ASSIGN_OR_RETURN(const std::unique_ptr<InputFile> input, file_system->Open(file));
  std::string bytes(file.size, '\0');
  MS_RETURN_IF_ERROR(input->Read(0, bytes.data(), bytes.size()));
  return bytes;
}

absl::StatusOr<std::vector<FileInfo>> ListInputs(const std::string& patterns) {
  absl::StatusOr<std::vector<FileInfo>> whole = ListOne(patterns);
  const std::vector<std::string> parts = SplitAtCommas(patterns);
  if (whole.ok() || parts.size() == 1) return whole;
  std::vector<FileInfo> files;
  for (const std::string& part : parts) {
    MS_ASSIGN_OR_RETURN(const std::vector<FileInfo> more, ListOne(part));
    files.insert(files.end(), more.begin(), more.end());
  }
  return files;
}

}  // namespace minispark
