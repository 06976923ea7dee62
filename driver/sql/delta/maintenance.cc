#include "driver/sql/delta/maintenance.h"

#include <absl/strings/str_split.h>

#include <algorithm>

#include "common/columnar/sql_error.h"
#include "common/status.h"
#include "common/storage/parallel.h"
#include "driver/sql/commands/listing.h"
#include "driver/sql/delta/checkpoint.h"
#include "driver/sql/delta/features.h"
#include "driver/sql/parser/parser.h"
#include "executor/sql/functions/text_conversion.h"

namespace minispark::sql::delta {
namespace {

constexpr double kMillisPerHour = 3'600'000;

// `lines` has a JSON object for each row.
PlanPtr RowsOf(std::string_view lines, const char* columns) {
  const Schema schema = ParseSchema(columns);
  const Batch batch = TakeJsonRows(lines, schema, INT32_MAX);
  node::Values values{std::vector<std::vector<Value>>(batch.rows)};
  Attributes output;
  for (const Field& field : schema) {
    const Vector& column = batch.columns[output.size()];
    for (int row = 0; row < batch.rows; ++row) values.rows[row].push_back(column.ValueAt(row));
    output.push_back(Attribute::New(field.name, field.type));
  }
  return MakePlan(std::move(values), {}, std::move(output));
}

std::string InUtc(int64_t millis) {
  std::string text;
  PrintTimestamp(millis * 1000, text);
  return text;
}

std::string UriOf(const std::string& path) { return IsRemote(path) ? path : "file:" + path; }

FileList Without(const FileList& files, const FileList& others) {
  std::unordered_set<std::string_view> keys;
  for (const FilePtr& file : others) keys.insert(file->key);
  FileList rest = files;
  std::erase_if(rest, [&](const FilePtr& file) { return keys.contains(file->key); });
  return rest;
}

std::string_view NameOf(std::string_view path) { return path.substr(path.rfind('/') + 1); }

// `path` is within the table's folder.
bool IsHidden(const std::string& path, const Metadata& metadata) {
  const std::vector<std::string> parts = absl::StrSplit(path, '/');
  return std::ranges::any_of(parts, [&](const std::string& part) {
    const auto is_partition = [&](const std::string& column) {
      return part.starts_with(column + "=");
    };
    return (part.starts_with('_') || part.starts_with('.')) && part != "_change_data" &&
           std::ranges::none_of(metadata.partition_columns, is_partition);
  });
}

// The files that VACUUM must keep.
class NeededFiles {
 public:
  NeededFiles(const Log& log, const Snapshot& table, int64_t cutoff) : root_(table.root + "/") {
    for (const FilePtr& file : table.files) Add(PathOf(table.root, *file));
    const auto add_recent = [&](const FileList& removed) {
      for (const FilePtr& file : removed) {
        if (file->time > cutoff) Add(PathOf(table.root, *file));
      }
    };
    add_recent(table.removed);
    // A checkpoint forgets removed files after the retention time that the table then had.
    for (const auto& [version, millis] : log.Commits()) {
      if (millis > cutoff) add_recent(log.ReadCommit(version).value_or(Actions()).removed);
    }
  }

  bool Has(const std::string& path) const {
    return paths_.contains(path) || names_.contains(std::string(NameOf(path)));
  }

 private:
  // A path that is spelled otherwise than in a listing may yet lead into the folder.
  void Add(const std::string& path) {
    const bool is_plain = path.starts_with(root_) &&
                          path.find("/.", root_.size() - 1) == std::string::npos &&
                          path.find("//", root_.size() - 1) == std::string::npos;
    is_plain ? paths_.insert(path) : names_.emplace(NameOf(path));
  }

  const std::string root_;
  std::unordered_set<std::string> paths_;
  std::unordered_set<std::string> names_;
};

int64_t RetainedMillis(const Metadata& metadata, const VacuumRequest& request) {
  const int64_t safe = RetentionInMillis(metadata);
  if (!request.retained_hours) return safe;
  const double millis = std::min<double>(*request.retained_hours * kMillisPerHour, NowInMillis());
  if (millis >= safe || !request.checks_retention) return static_cast<int64_t>(millis);
  throw SqlError(
      "DELTA_VACUUM_RETENTION_PERIOD_TOO_SHORT",
      absl::StrFormat("With less than %g hours, VACUUM may remove files that a running query or "
                      "write needs. If none runs, SET "
                      "spark.databricks.delta.retentionDurationCheck.enabled=false.",
                      safe / kMillisPerHour));
}

}  // namespace

PlanPtr DescribeHistory(const Log& log, int64_t limit) {
  const std::vector<CommitTime> commits = log.Commits();
  if (commits.empty()) log.Latest();
  std::string lines;
  JsonParser parser({});
  for (auto commit = commits.rbegin(); commit != commits.rend() && limit-- > 0; ++commit) {
    const std::string info = log.ReadCommit(commit->version).value_or(Actions()).commit_info;
    JsonObject row;
    row.Number("version", commit->version).Text("timestamp", InUtc(commit->millis));
    for (const JsonNode& member : *parser.Parse(info.empty() ? std::string_view("{}") : info)) {
      std::string json;
      if (member.key != "version" && member.key != "timestamp") PrintJson(member, json);
      row.Json(member.key, json);
    }
    lines += row.Finish() + "\n";
  }
  return RowsOf(lines, R"(
      version BIGINT, timestamp TIMESTAMP, userId STRING, userName STRING, operation STRING,
      operationParameters MAP<STRING, STRING>,
      job STRUCT<jobId STRING, jobName STRING, jobRunId STRING, runId STRING, jobOwnerId STRING,
                 triggerType STRING>,
      notebook STRUCT<notebookId STRING>, clusterId STRING, readVersion BIGINT,
      isolationLevel STRING, isBlindAppend BOOLEAN, operationMetrics MAP<STRING, STRING>,
      userMetadata STRING, engineInfo STRING)");
}

PlanPtr DescribeDetail(const Log& log, const std::string& name) {
  const SnapshotPtr table = log.Latest();
  const Metadata& metadata = table->metadata;
  const std::vector<CommitTime> commits = log.Commits();
  const std::string row =
      JsonObject()
          .Text("format", "delta")
          .Text("id", metadata.id)
          .TextIfAny("name", name.empty() ? metadata.name : name)
          .TextIfAny("description", metadata.description)
          .Text("location", UriOf(log.root()))
          .Text("createdAt", InUtc(metadata.created_at))
          .TextIfAny("lastModified", commits.empty() ? "" : InUtc(commits.back().millis))
          .Json("partitionColumns", JsonArray(metadata.partition_columns))
          .Json("clusteringColumns", JsonArray({}))
          .Number("numFiles", std::ssize(table->files))
          .Number("sizeInBytes", BytesOf(table->files))
          .Map("properties", metadata.properties)
          .Number("minReaderVersion", table->protocol.reader_version)
          .Number("minWriterVersion", table->protocol.writer_version)
          .Json("tableFeatures", JsonArray(FeaturesOf(table->protocol)))
          .Finish();
  return RowsOf(row, R"(
      format STRING, id STRING, name STRING, description STRING, location STRING,
      createdAt TIMESTAMP, lastModified TIMESTAMP, partitionColumns ARRAY<STRING>,
      clusteringColumns ARRAY<STRING>, numFiles BIGINT, sizeInBytes BIGINT,
      properties MAP<STRING, STRING>, minReaderVersion INT, minWriterVersion INT,
      tableFeatures ARRAY<STRING>)");
}

PlanPtr Restore(Transaction& transaction, const Snapshot& wanted) {
  CheckWritable(wanted);
  const FileList removed = Without(transaction.base().files, wanted.files);
  const FileList restored = Without(wanted.files, transaction.base().files);
  transaction.DependOnAll();
  for (const FilePtr& file : removed) transaction.Remove(file);
  for (const FilePtr& file : restored) transaction.Add(file);
  transaction.SetMetadata(wanted.metadata);
  transaction.Commit({"RESTORE", {{"version", std::to_string(wanted.version)}}});
  return Counts({{"table_size_after_restore", BytesOf(wanted.files)},
                 {"num_of_files_after_restore", std::ssize(wanted.files)},
                 {"num_removed_files", std::ssize(removed)},
                 {"num_restored_files", std::ssize(restored)},
                 {"removed_files_size", BytesOf(removed)},
                 {"restored_files_size", BytesOf(restored)}});
}

PlanPtr Vacuum(const Log& log, const VacuumRequest& request) {
  const int64_t start = NowInMillis();
  auto listed = log.file_system().ListFolder(log.root(), Depth::kAllBelow);
  // The log comes second, so that it has as many commits as can be of the files that are listed.
  const SnapshotPtr table = log.Latest();
  const std::vector<FolderEntry> entries = ValueOrThrow(std::move(listed));
  CheckWritable(*table);
  const int64_t cutoff = start - RetainedMillis(table->metadata, request);
  const NeededFiles needed(log, *table, cutoff);
  // Other tables within the folder keep their files.
  std::set<std::string> inner_tables;
  for (const FolderEntry& entry : entries) {
    const std::string& path = entry.file.path;
    const size_t end = path.find(absl::StrFormat("/%s/", kLogFolder), log.root().size() + 1);
    if (end != std::string::npos) inner_tables.insert(path.substr(0, end + 1));
  }
  Listing listing({"path"});
  std::vector<std::string> unneeded;
  for (const FolderEntry& entry : entries) {
    const std::string& path = entry.file.path;
    const auto holds = [&](const std::string& folder) { return path.starts_with(folder); };
    if (entry.is_folder || entry.modified_at / 1000 > cutoff || needed.Has(path) ||
        IsHidden(path.substr(log.root().size() + 1), table->metadata) ||
        std::ranges::any_of(inner_tables, holds)) {
      continue;
    }
    if (request.dry_run) listing.Add({UriOf(path)});
    if (!request.dry_run) unneeded.push_back(path);
  }
  ThrowIfError(RequestInParallel(unneeded.size(),
                                 [&](size_t i) { return log.file_system().Remove(unneeded[i]); }));
  if (!request.dry_run) listing.Add({UriOf(log.root())});
  return listing.Finish();
}

PlanPtr Counts(const std::vector<std::pair<const char*, int64_t>>& counts) {
  Listing listing({});
  for (const auto& [name, count] : counts) listing.AddColumn(name, TypeId::kLong);
  std::ranges::transform(counts, listing.Add({}).begin(),
                         [](const auto& count) { return Value::Integer(count.second); });
  return listing.Finish();
}

}  // namespace minispark::sql::delta
