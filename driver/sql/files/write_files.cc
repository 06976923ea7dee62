#include "driver/sql/files/write_files.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <set>

#include "common/columnar/sql_error.h"
#include "common/config.h"
#include "common/settings.h"
#include "common/status.h"
#include "common/storage/file_system.h"
#include "driver/sql/files/discovery.h"
#include "driver/sql/files/file_format.h"
#include "driver/sql/files/files.h"
#include "executor/sql/formats/conform.h"
#include "executor/sql/formats/session_options.h"

namespace minispark::sql {
namespace {

FileSystem& FileSystemOf(const std::string& path) { return *ValueOrThrow(FileSystem::For(path)); }

// All but the folder and the time zone.
WriteSpec SpecOf(const FileTarget& target, const Schema& schema) {
  WriteSpec spec{ParseFormat(target.format), Options::Of(target.options), schema};
  spec.partition_columns = PartitionPlaces(target.partition_columns, schema);
  CheckColumns(spec.format, spec.StoredSchema(), /*for_writing=*/true);
  return spec;
}

bool IsDynamic(const FileTarget& target, const Options& options) {
  return OverwritesDynamically(options) &&
         target.static_partition.size() < target.partition_columns.size();
}

IfExists PublishingOf(const FileTarget& target, const Options& options) {
  if (target.mode == SaveMode::kAppend) return IfExists::kAdd;
  if (target.mode != SaveMode::kOverwrite) return IfExists::kFail;
  return IsDynamic(target, options) || !target.static_partition.empty()
             ? IfExists::kReplaceSubfolders
             : IfExists::kReplace;
}

// The folders of the static partition that publishing these files leaves as they are. Values are
// compared, not names, since another writer may have spelled them otherwise.
std::set<std::string> StaleFolders(const FileTarget& target, const WriteSpec& spec,
                                   const std::vector<StagedFolder::Rename>& published) {
  if (target.mode != SaveMode::kOverwrite || target.static_partition.empty() ||
      IsDynamic(target, spec.options)) {
    return {};
  }
  ScanSpec table{spec.format, Options::Of({{"timeZone", spec.options.Get("timeZone")}})};
  DiscoverFiles({target.format, {target.path}, {}, spec.schema, target.partition_columns}, table);
  std::set<std::string> replaced;
  for (const StagedFolder::Rename& file : published) {
    replaced.insert(file.final_name.substr(0, file.final_name.rfind('/')));
  }
  const auto matches = [&](const ScanFile& file) {
    return std::ranges::all_of(target.static_partition, [&](const auto& fixed) {
      const auto& [column, value] = fixed;
      const size_t place =
          std::ranges::find(spec.partition_columns, column) - spec.partition_columns.begin();
      // An empty text is written as NULL.
      const bool is_empty =
          spec.schema[column].type.layout() == Layout::kText && value.bytes().empty();
      return file.partition_values.at(place) == (is_empty ? Value() : value);
    });
  };
  std::set<std::string> stale;
  for (const ScanFile& file : table.files) {
    const std::string folder = file.info.path.substr(0, file.info.path.rfind('/'));
    size_t start = folder.size();
    for (size_t i = 0; i < spec.partition_columns.size(); ++i) start = folder.rfind('/', start - 1);
    if (matches(file) && !replaced.contains(folder.substr(start + 1))) stale.insert(folder);
  }
  return stale;
}

}  // namespace

std::vector<int> PartitionPlaces(const std::vector<std::string>& names, const Schema& schema) {
  std::vector<int> places;
  for (const std::string& name : names) {
    const std::optional<int> column = FindField(schema, name);
    if (!column) {
      throw SqlError("PARTITION_COLUMN_NOT_FOUND_IN_SCHEMA",
                     "There is no column `" + name + "` to partition by.");
    }
    if (std::ranges::count(places, *column) > 0) {
      throw SqlError("COLUMN_ALREADY_EXISTS", "`" + name + "` is a partition column twice.");
    }
    const Type& type = schema[*column].type;
    if (type.is_nested() || type.is(TypeId::kNull) || type.is(TypeId::kVariant) ||
        type.is(TypeId::kCalendarInterval)) {
      throw SqlError("INVALID_PARTITION_COLUMN_DATA_TYPE",
                     "Cannot partition by `" + name + "` of type " + type.ToString() + ".");
    }
    places.push_back(*column);
  }
  if (places.size() == schema.size()) {
    throw SqlError(schema.empty() ? "EMPTY_SCHEMA_NOT_SUPPORTED_FOR_DATASOURCE"
                                  : "ALL_PARTITION_COLUMNS_NOT_ALLOWED",
                   "Files need a column that is not a partition column.");
  }
  return places;
}

bool OverwritesDynamically(const Options& options) {
  const std::string mode = absl::AsciiStrToLower(options.Get("partitionOverwriteMode", "static"));
  if (mode != "static" && mode != "dynamic") {
    options.ThrowInvalid("partitionOverwriteMode", "static or dynamic");
  }
  return mode == "dynamic";
}

std::vector<StagedFile> RunFileSink(WriteSpec spec, const internal::NodePtr& batches,
                                    internal::Where where) {
  spec.tasks = batches->partitions;
  std::vector<StagedFile> files;
  for (const SharedBytes& result :
       internal::ActionRun(*batches, "Write", where)
           .RunAll(batches, internal::kKernelId<FileSink>, internal::Serialize(spec))) {
    std::ranges::move(internal::Deserialize<std::vector<StagedFile>>(result),
                      std::back_inserter(files));
  }
  return files;
}

SaveMode ParseSaveMode(const std::string& name) {
  const std::string mode = absl::AsciiStrToLower(name);
  if (mode == "append") return SaveMode::kAppend;
  if (mode == "overwrite") return SaveMode::kOverwrite;
  if (mode == "ignore") return SaveMode::kIgnore;
  if (mode == "error" || mode == "errorifexists" || mode == "default") {
    return SaveMode::kErrorIfExists;
  }
  throw SqlError("INVALID_SAVE_MODE",
                 "There is no save mode '" + name + "'. Use error, append, overwrite or ignore.");
}

bool ShouldWrite(const FileTarget& target, const Schema& schema) {
  ExtensionOf(SpecOf(target, schema));
  if (target.mode == SaveMode::kAppend || target.mode == SaveMode::kOverwrite) return true;
  if (!ValueOrThrow(FileSystemOf(target.path).Exists(target.path))) return true;
  if (target.mode == SaveMode::kIgnore) return false;
  throw SqlError(
      "PATH_ALREADY_EXISTS",
      target.path + " exists already. Use the mode overwrite or append, or another path.");
}

int64_t WriteFiles(const FileTarget& target, const internal::NodePtr& batches, const Schema& schema,
                   const Config& config, internal::Where where) {
  if (!ShouldWrite(target, schema)) return 0;
  WriteSpec spec = SpecOf(target, schema);
  spec.options = SessionOptions(spec.format, spec.options, config);
  const std::unique_ptr<StagedFolder> folder = ValueOrThrow(
      FileSystemOf(target.path).StageFolder(target.path, PublishingOf(target, spec.options)));
  spec.staging_folder = folder->staging_path();
  spec.job = folder->id();
  if (config.Flag(settings::kSyncOutput)) spec.durability = Durability::kSynced;

  std::vector<StagedFolder::Rename> renames;
  int64_t rows = 0;
  for (const StagedFile& file : RunFileSink(spec, batches, where)) {
    renames.push_back({file.name, file.folder + file.final_name});
    rows += file.rows;
  }
  const std::set<std::string> stale = StaleFolders(target, spec, renames);
  ThrowIfError(folder->Publish(renames, spec.durability));
  for (const std::string& path : stale) RemoveFiles(path);
  return rows;
}

void RemoveFiles(const std::string& path) { ThrowIfError(FileSystemOf(path).Remove(path)); }

}  // namespace minispark::sql
