// Files as tables. The formats are "parquet", "csv", "json", "text", "orc", "xml" and, for reading, "binaryFile", in any case.
// Everything here throws SqlError.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "driver/sql/table.h"

namespace minispark::sql {

// Spark's options, such as "header". The case of their names does not count.
using FileOptions = std::map<std::string, std::string>;

bool IsFileFormat(const std::string& name);

struct FileSource {
  std::string format;
  // Files, folders or globs.
  std::vector<std::string> paths;
  FileOptions options;
  // Inferred if not given. It may hold partition columns, which come last in the table.
  std::optional<Schema> schema;
  // For a table of the catalog, which has a schema: its partition columns, also while it has no
  // files. Its folder need not exist.
  std::optional<std::vector<std::string>> partition_columns;
};

// Lists the files now, so the table stays as they are at this moment. May run a job to infer the
// schema. `config` gives the time zone.
TablePtr OpenFiles(const FileSource& source, const std::shared_ptr<internal::Runtime>& runtime,
                   const Config& config, internal::Where where = internal::Where::current());

// The same files, with the options that `given` and the settings now come to. Gives `table` itself
// if those are the ones that it has.
TablePtr WithSettings(const TablePtr& table, const FileOptions& given, const Config& config);

// As URIs, such as "file:///data/a%20b.csv". None for a table that is not of files.
std::vector<std::string> InputFilesOf(const Table& table);

enum class SaveMode { kErrorIfExists, kAppend, kOverwrite, kIgnore };
// From "error", "errorifexists", "default", "append", "overwrite" or "ignore", in any case.
SaveMode ParseSaveMode(const std::string& name);

struct FileTarget {
  std::string format;
  // A folder.
  std::string path;
  // With partitionOverwriteMode=dynamic, an overwrite replaces only the partitions that get rows.
  FileOptions options;
  std::vector<std::string> partition_columns;
  SaveMode mode = SaveMode::kErrorIfExists;
  // By places in the schema. If there are any, an overwrite replaces only the partitions with these
  // values, which all rows must have.
  std::map<size_t, Value> static_partition;
};

// Whether `WriteFiles` would write: false if the mode is to ignore what is there. Throws what it
// would throw about the target. Call it before running any stage of the query.
bool ShouldWrite(const FileTarget& target, const Schema& schema);

// `batches` is a node whose kernel is a BatchSource. What is at the path changes only after all
// tasks have succeeded, so they may read it. Gives the number of rows written.
int64_t WriteFiles(const FileTarget& target, const internal::NodePtr& batches, const Schema& schema,
                   const Config& config, internal::Where where = internal::Where::current());

// Removes a file or a folder with all that it holds, if it exists.
void RemoveFiles(const std::string& path);

}  // namespace minispark::sql
