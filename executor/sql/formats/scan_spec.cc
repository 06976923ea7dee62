#include "executor/sql/formats/scan_spec.h"

#include <set>

#include "common/columnar/sql_error.h"
#include "common/logging.h"
#include "common/status.h"
#include "common/storage/file_system.h"

namespace minispark::sql {
namespace {

// A remote file is checked only when it is read.
bool IsAsListed(FileSystem& file_system, const FileInfo& file) {
  const absl::StatusOr<std::unique_ptr<InputFile>> input = file_system.Open(file);
  char first = 0;
  return input.ok() && (*input)->Read(0, &first, std::min<uint64_t>(file.size, 1)).ok();
}

}  // namespace

std::vector<int> ScanSpec::StoredColumnsUsed() const {
  std::set<int> used(columns.begin(), columns.end());
  for (const ExprPtr& filter : filters) {
    for (const int column : ColumnsOf(*filter)) used.insert(column);
  }
  for (const KeyFilterSpec& filter : key_filters) used.insert(filter.column);
  return {used.begin(), used.lower_bound(static_cast<int>(stored.size()))};
}

bool ReadUnlessIgnored(const FileInfo& file, const Options& options,
                       const std::function<void()>& read) {
  try {
    read();
    return true;
  } catch (const Error& error) {
    FileSystem& file_system = *ValueOrThrow(FileSystem::For(file.path));
    const auto* named = dynamic_cast<const SqlError*>(&error);
    if (named != nullptr && (!named->condition().starts_with("FAILED_READ_FILE") ||
                             named->condition().ends_with("MISMATCH"))) {
      throw;
    }
    // A file that has changed is not damaged.
    const bool is_damaged =
        dynamic_cast<const PermanentError*>(&error) != nullptr && IsAsListed(file_system, file);
    const bool is_ignored = ValueOrThrow(file_system.Exists(file.path))
                                ? is_damaged && options.Flag("ignoreCorruptFiles")
                                : options.Flag("ignoreMissingFiles");
    if (!is_ignored) throw;
    LogWarning("Skipped the rest of %s: %s", file.path, error.what());
    return false;
  }
}

void ThrowUnreadable(const std::string& path, const std::string& cause,
                     const std::string& subcondition) {
  throw SqlError("FAILED_READ_FILE." + subcondition, "Cannot read " + path + ". " + cause);
}

void ThrowMismatch(const std::string& path, const std::string& stored_type, const Field& wanted,
                   const std::string& subcondition) {
  ThrowUnreadable(path,
                  "Its column `" + wanted.name + "` is " + stored_type +
                      ", which cannot be read as " + wanted.type.ToString() + ".",
                  subcondition);
}

}  // namespace minispark::sql
