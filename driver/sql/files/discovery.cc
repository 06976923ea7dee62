#include "driver/sql/files/discovery.h"

#include <absl/strings/match.h>
#include <absl/strings/str_join.h>
#include <fnmatch.h>

#include <algorithm>

#include "common/columnar/sql_error.h"
#include "common/logging.h"
#include "common/status.h"
#include "common/storage/file_system.h"
#include "common/storage/paths.h"
#include "executor/sql/formats/conform.h"
#include "executor/sql/formats/partition_path.h"
#include "executor/sql/formats/value_format.h"

namespace minispark::sql {
namespace {

struct FoundFile {
  FileInfo info;
  std::vector<PartitionFolder> folders;
};

std::vector<FileTree> ListTrees(const std::string& path, bool may_be_missing) {
  FileSystem* file_system = ValueOrThrow(FileSystem::For(path));
  if (may_be_missing && !ValueOrThrow(file_system->Exists(path))) return {};
  absl::StatusOr<std::vector<FileTree>> trees = file_system->ListTrees(path);
  if (absl::IsNotFound(trees.status())) throw SqlError("PATH_NOT_FOUND", MessageOf(trees.status()));
  return ValueOrThrow(std::move(trees));
}

// The folder below which names count as partitions.
std::string BaseOf(const FileTree& tree, const Options& options) {
  const std::optional<std::string> base = options.Find("basePath");
  if (!base) return tree.root;
  std::string root = ListTrees(*base, false).at(0).root;
  if (!(tree.root + "/").starts_with(root + "/")) {
    options.ThrowInvalid("basePath", "a folder that holds " + tree.root);
  }
  return root;
}

std::vector<std::string> GlobsOf(const Options& options, const char* option) {
  std::optional<std::vector<std::string>> globs = ExpandBraces(options.Get(option, "*"));
  if (!globs) options.ThrowInvalid(option, "a glob of at most 10,000 choices");
  return *std::move(globs);
}

// By `modifiedAfter` and `modifiedBefore`.
class AgeFilter {
 public:
  explicit AgeFilter(const Options& options)
      : after_(MomentOf(options, "modifiedAfter")), before_(MomentOf(options, "modifiedBefore")) {}

  bool Passes(const FileInfo& file) const {
    if (!after_ && !before_) return true;
    const int64_t time = ValueOrThrow(ValueOrThrow(FileSystem::For(file.path))->ModifiedAt(file));
    return (!after_ || time > *after_) && (!before_ || time < *before_);
  }

 private:
  static std::optional<int64_t> MomentOf(const Options& options, const char* name) {
    const std::optional<std::string> text = options.Find(name);
    if (!text) return std::nullopt;
    const std::optional<ParsedTime> time = ParseTimestamp(*text);
    if (!time) options.ThrowInvalid(name, "a time such as 2024-01-31T12:00:00");
    return time->ToUtc(TimeZone::Named(options.Get("timeZone", "UTC")));
  }

  const std::optional<int64_t> after_;
  const std::optional<int64_t> before_;
};

// Appends leave files such as part-00000-ID-c000 that differ only in a random id. As in Spark, the
// larger is read first. The later files of a task keep their order.
void OrderAppends(std::vector<FileInfo>& files) {
  const auto task_of = [](const FileInfo& file) {
    const std::string_view path = file.path;
    const size_t name = path.rfind('/') + 1;
    return path.substr(name).starts_with("part-") ? path.substr(0, path.find('-', name + 5)) : path;
  };
  const auto weight_of = [](const FileInfo& file) {
    return file.path.find("c000.", file.path.rfind('/') + 1) == std::string::npos ? 0 : file.size;
  };
  for (auto run = files.begin(); run != files.end();) {
    const auto end = std::find_if(
        run, files.end(), [&](const FileInfo& file) { return task_of(file) != task_of(*run); });
    std::ranges::stable_sort(run, end, std::greater(), weight_of);
    run = end;
  }
}

std::vector<FoundFile> FindFiles(const FileSource& source, const ScanSpec& table) {
  const bool is_recursive = table.options.Flag("recursiveFileLookup");
  const std::vector<std::string> globs = GlobsOf(table.options, "pathGlobFilter");
  const AgeFilter ages(table.options);
  std::vector<FoundFile> found;
  for (const std::string& path : source.paths) {
    for (FileTree& tree : ListTrees(path, source.partition_columns.has_value())) {
      const size_t base = BaseOf(tree, table.options).size();
      std::string skipped;
      OrderAppends(tree.files);
      for (FileInfo& file : tree.files) {
        const size_t name = file.path.rfind('/') + 1;
        const auto matches = [&](const std::string& glob) {
          return fnmatch(glob.c_str(), file.path.c_str() + name, 0) == 0;
        };
        if (file.size == 0 || std::ranges::none_of(globs, matches) || !ages.Passes(file)) continue;
        std::vector<PartitionFolder> folders;
        if (!is_recursive) folders = ParsePartitionPath(file.path.substr(base, name - base));
        if (!is_recursive && folders.empty() && name > tree.root.size() + 1) {
          skipped = file.path;
        } else {
          found.push_back({std::move(file), std::move(folders)});
        }
      }
      if (skipped.empty()) continue;
      LogWarning("Files such as %s are not read. Set recursiveFileLookup to read them.", skipped);
    }
  }
  return found;
}

void CheckFolders(const FoundFile& file, const std::vector<std::string>& names) {
  const auto is_named = [](const PartitionFolder& folder, const std::string& name) {
    return absl::EqualsIgnoreCase(folder.name, name);
  };
  if (std::ranges::equal(file.folders, names, is_named)) return;
  throw SqlError("CONFLICTING_PARTITION_COLUMN_NAMES",
                 "The folders of " + file.info.path + " do not name the partition columns (" +
                     absl::StrJoin(names, ", ") +
                     ") of the other files. Read them separately, or set recursiveFileLookup.");
}

Type InferType(const std::vector<FoundFile>& files, size_t column, const ValueFormat& format) {
  Type type = TypeId::kNull;
  for (const FoundFile& file : files) {
    const std::optional<std::string>& text = file.folders[column].value;
    if (!text) continue;
    const Type own = format.Infer(*text, /*drops_zeros=*/true);
    type = WiderType(type, own.is(TypeId::kBoolean) ? TypeId::kString : own);
  }
  return type.is(TypeId::kNull) ? TypeId::kString : type;
}

Value ValueOf(const FoundFile& file, size_t column, const Field& field, const ValueFormat& format) {
  const std::optional<std::string>& text = file.folders[column].value;
  if (!text) return {};
  VectorBuilder value(field.type);
  if (format.Parse(*text, value)) return value.Finish().ValueAt(0);
  throw SqlError("INVALID_PARTITION_VALUE", "In " + file.info.path + ", '" + *text +
                                                "' is no value for `" + field.name + "` of type " +
                                                field.type.ToString() + ".");
}

}  // namespace

void DiscoverFiles(const FileSource& source, ScanSpec& table) {
  std::vector<FoundFile> files = FindFiles(source, table);
  std::vector<std::string> names = source.partition_columns.value_or(std::vector<std::string>());
  if (names.empty() && !files.empty()) {
    for (const PartitionFolder& folder : files[0].folders) names.push_back(folder.name);
  }
  for (const FoundFile& file : files) CheckFolders(file, names);

  const ValueFormat format = PartitionValueFormat(table.options);
  for (size_t column = 0; column < names.size(); ++column) {
    const std::optional<int> declared =
        source.schema ? FindField(*source.schema, names[column]) : std::nullopt;
    if (declared) {
      table.partitioning.push_back((*source.schema)[*declared]);
    } else if (table.options.Flag("inferPartitionTypes", true)) {
      table.partitioning.push_back({names[column], InferType(files, column, format)});
    } else {
      table.partitioning.push_back({names[column], TypeId::kString});
    }
  }
  for (FoundFile& file : files) {
    std::vector<Value> values;
    values.reserve(names.size());
    for (size_t column = 0; column < names.size(); ++column) {
      values.push_back(ValueOf(file, column, table.partitioning[column], format));
    }
    table.files.push_back({std::move(file.info), std::move(values)});
  }
}

}  // namespace minispark::sql
