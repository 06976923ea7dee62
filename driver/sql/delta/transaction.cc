#include "driver/sql/delta/transaction.h"

#include <algorithm>
#include <thread>

#include "common/columnar/sql_error.h"
#include "common/config.h"
#include "common/delta_settings.h"
#include "common/logging.h"
#include "common/status.h"
#include "common/uuid.h"
#include "driver/sql/delta/features.h"
#include "driver/sql/delta/file_facts.h"
#include "driver/sql/files/write_files.h"
#include "driver/sql/parser/parser.h"
#include "driver/sql/task_errors.h"
#include "executor/sql/formats/conform.h"
#include "executor/sql/formats/schema_json.h"
#include "executor/sql/formats/session_options.h"

namespace minispark::sql::delta {
namespace {

constexpr char kOwnMark[] = "delta-";
// Each attempt that fails means that another writer has succeeded.
constexpr int kMostAttempts = 100'000;
constexpr int kLongestPauseMillis = 50;

[[noreturn]] void ThrowConflict(const char* condition, const std::string& root, int64_t version,
                                const char* what) {
  throw SqlError(condition,
                 absl::StrFormat("Version %d of %s, which another writer made meanwhile, "
                                 "%s. Nothing was changed. Run the statement again.",
                                 version, root, what));
}

// The message of a constraint that `Checked` raised is a whole error.
[[noreturn]] void RethrowViolation(const SqlError& error) {
  constexpr std::string_view kRaised = "[USER_RAISED_EXCEPTION] [DELTA_";
  const std::string text = error.what();
  if (!text.starts_with(kRaised)) throw error;
  const size_t begin = text.rfind('[', kRaised.size()) + 1;
  const size_t end = text.find("] ", begin);
  throw SqlError(text.substr(begin, end - begin), text.substr(end + 2));
}

}  // namespace

FileOptions ExactTimes() {
  return {{"timeZone", "UTC"},
          {"outputTimestampType", "TIMESTAMP_MICROS"},
          {"datetimeRebaseModeInWrite", "CORRECTED"}};
}

Transaction::Transaction(SessionState& session, const std::string& path, const FileOptions& options,
                         internal::Where where)
    : session_(session),
      log_(path),
      options_(Options::Of(options)),
      where_(where),
      base_(scope_.Look(log_.root())),
      id_(NewUuid()),
      table_{.root = log_.root()} {
  options_.Refuse("dataChange", "true");
  const std::optional<std::string> application = options_.Find("txnAppId");
  if (application.has_value() != options_.Find("txnVersion").has_value()) {
    throw SqlError("DELTA_INVALID_IDEMPOTENT_WRITES_OPTIONS",
                   "The options txnAppId and txnVersion go together.");
  }
  if (application) actions_.applications[*application] = options_.Number("txnVersion", 0);
  if (base_ == nullptr) return;
  CheckWritable(*base_);
  table_ = {base_->root, base_->version, base_->protocol, base_->metadata, base_->schema};
}

Transaction::~Transaction() {
  if (writes_ > 0 && !may_be_committed_) DiscardFiles();
}

// By a listing, since a job that fails does not tell what it wrote. VACUUM finds what is left.
void Transaction::DiscardFiles() const {
  const auto entries = log_.file_system().ListFolder(log_.root(), Depth::kAllBelow);
  if (!entries.ok()) return;
  for (const FolderEntry& entry : *entries) {
    if (entry.file.path.find(id_) == std::string::npos) continue;
    log_.file_system().Remove(entry.file.path).IgnoreError();
  }
}

bool Transaction::IsOwnFile(std::string_view path) {
  const std::string_view name = path.substr(path.rfind('/') + 1);
  return name.starts_with("part-") && name.find(kOwnMark) != std::string_view::npos;
}

const Snapshot& Transaction::base() const {
  if (base_ == nullptr) log_.ThrowNoTable();
  return *base_;
}

bool Transaction::IsRepeat() const {
  return base_ != nullptr && std::ranges::any_of(actions_.applications, [&](const auto& write) {
           const auto last = base_->applications.find(write.first);
           return last != base_->applications.end() && last->second >= write.second;
         });
}

void Transaction::SetMetadata(Metadata metadata) {
  metadata.id = base_ != nullptr ? base_->metadata.id : id_;
  if (base_ == nullptr) metadata.created_at = NowInMillis();
  const bool has_new_columns = metadata.schema_json != table_.metadata.schema_json;
  table_.metadata = std::move(metadata);
  const Schema before =
      std::exchange(table_.schema, TypeFromJson(table_.metadata.schema_json).children());
  if (has_new_columns) CheckDefinition(table_, before);
  table_.protocol = ProtocolFor(table_);
  CheckWritable(table_);
  if (base_ == nullptr || table_.metadata != base_->metadata) actions_.metadata = table_.metadata;
  if (base_ == nullptr || table_.protocol != base_->protocol) actions_.protocol = table_.protocol;
}

// The checks are part of a column's value. As a filter, they might be moved to rows that are never
// written.
PlanPtr Transaction::Checked(const PlanPtr& rows, const ast::ExprPtr& replaced) const {
  ast::Exprs branches;
  const auto demand = [&](const ast::ExprPtr& condition, const std::string& error) {
    branches.push_back(ast::Call("not", {ast::Call("<=>", {condition, ParseExpression("true")})}));
    branches.push_back(
        ast::Call("raise_error", {ast::Literal(TypeId::kString, Value::Bytes(error))}));
  };
  for (const auto& [sql, error] : ConstraintsOf(table_)) demand(ParseExpression(sql), error);
  if (replaced != nullptr) {
    demand(
        replaced,
        "[DELTA_REPLACE_WHERE_MISMATCH] A new row does not meet the condition of the overwrite.");
  }
  if (branches.empty()) return rows;
  const std::string& first = table_.schema[0].name;
  branches.push_back(ast::Column({first}));
  const ast::rel::WithColumns checked{{ast::Alias(ast::Call("case", branches), first)}};
  return session_.relations()
      .Analyze(ast::Make(checked, {ast::Make(ast::rel::Resolved{FromPlan(rows)})}))
      ->plan;
}

int64_t Transaction::Write(const PlanPtr& rows, const ast::ExprPtr& replaced) {
  WriteSpec spec{.options = SessionOptions(Format::kParquet, options_, *session_.config()),
                 .schema = VisibleSchema(AllNullable(table_.schema)),
                 .staging_folder = log_.root(),
                 .job = absl::StrFormat("%s%s-%d", kOwnMark, id_, writes_),
                 .in_place = true,
                 .measured_columns = MeasuredColumns(table_.metadata)};
  for (const auto& [name, value] : ExactTimes()) spec.options.Set(name, value);
  for (const std::string& name : table_.metadata.partition_columns) {
    spec.partition_columns.push_back(*FindField(table_.schema, name));
  }
  ExtensionOf(spec);
  const std::shared_ptr<Query> query = session_.Prepare(Checked(rows, replaced), where_);
  ++writes_;
  std::vector<StagedFile> files;
  try {
    query->Run([&](const internal::NodePtr& batches) {
      files = WithSqlErrors([&] { return RunFileSink(spec, batches, where_); });
    });
  } catch (const SqlError& error) {
    RethrowViolation(error);
  }
  int64_t count = 0;
  for (const StagedFile& file : files) {
    Add(DescribeFile(file, spec));
    count += file.rows;
  }
  written_rows_ += count;
  return count;
}

void Transaction::Remove(const FilePtr& file) {
  if (IsAppendOnly(table_.metadata)) {
    throw SqlError(
        "DELTA_CANNOT_MODIFY_APPEND_ONLY",
        log_.root() + " takes only new rows, since its property delta.appendOnly is true.");
  }
  DataFile removed = *file;
  removed.time = NowInMillis();
  removed_.insert(file->key);
  actions_.removed.push_back(std::make_shared<DataFile>(std::move(removed)));
}

bool Transaction::IsBlindAppend() const {
  return !depends_on_all_ && matters_ == nullptr && read_.empty() && removed_.empty();
}

std::string Transaction::CommitInfo(Operation operation) const {
  if (!actions_.added.empty() || !actions_.removed.empty()) {
    operation.metrics.insert({{"numFiles", std::ssize(actions_.added)},
                              {"numRemovedFiles", std::ssize(actions_.removed)},
                              {"numOutputRows", written_rows_},
                              {"numOutputBytes", BytesOf(actions_.added)}});
  }
  const std::string note = session_.config()->Text(settings::kDeltaUserMetadata);
  Properties metrics;
  for (const auto& [name, number] : operation.metrics) metrics[name] = std::to_string(number);
  return JsonObject()
      .Number("timestamp", NowInMillis())
      .Text("operation", operation.name)
      .Map("operationParameters", operation.parameters)
      .Json("readVersion", base_ == nullptr ? "" : std::to_string(base_->version))
      .Text("isolationLevel", "Serializable")
      .Flag("isBlindAppend", IsBlindAppend())
      .Map("operationMetrics", metrics)
      .TextIfAny("userMetadata", options_.Find("userMetadata").value_or(note))
      .Text("engineInfo", "minispark")
      .Text("txnId", id_)
      .Finish();
}

void Transaction::CheckAgainst(const Actions& other, int64_t version) const {
  const auto check = [&](bool conflicts, const char* condition, const char* what) {
    if (conflicts) ThrowConflict(condition, log_.root(), version, what);
  };
  const auto removes = [&](const std::unordered_set<std::string>& keys) {
    return std::ranges::any_of(other.removed,
                               [&](const FilePtr& file) { return keys.contains(file->key); });
  };
  check(other.protocol.has_value(), "DELTA_PROTOCOL_CHANGED",
        version == 0 ? "created the table" : "changed the protocol");
  check(other.metadata.has_value(), "DELTA_METADATA_CHANGED", "changed the schema or a property");
  for (const auto& [application, last] : actions_.applications) {
    check(other.applications.contains(application), "DELTA_CONCURRENT_TRANSACTION",
          "has the same txnAppId");
  }
  check(removes(removed_), "DELTA_CONCURRENT_DELETE_DELETE",
        "removed a file that this removes too");
  check(removes(read_) || (depends_on_all_ && !other.removed.empty()),
        "DELTA_CONCURRENT_DELETE_READ", "removed a file that this has read");
  check(!other.added.empty() && (depends_on_all_ || (matters_ && matters_(other.added))),
        "DELTA_CONCURRENT_APPEND", "added rows that this should have read");
}

int64_t Transaction::CatchUp(int64_t version) const {
  for (; const std::optional<Actions> other = log_.ReadCommit(version); ++version) {
    CheckAgainst(*other, version);
  }
  return version;
}

void Transaction::Commit(Operation operation) {
  depends_on_all_ |= scope_.HasScanned(log_.root());
  actions_.commit_info = CommitInfo(std::move(operation));
  const std::string lines = PrintActions(actions_);
  // After a DROP TABLE or a cleanup of the log, the next version would be free but follow nothing.
  const SnapshotPtr now = base_ == nullptr ? nullptr : log_.Latest();
  int64_t version = table_.version + 1;
  if (now != nullptr) {
    version = CatchUp(version);
    if (now->metadata.id != base_->metadata.id || now->version < base_->version ||
        now->version >= version) {
      ThrowConflict("DELTA_METADATA_CHANGED", log_.root(), now->version,
                    "does not follow from the one that this has read");
    }
  }
  for (int attempt = 1;; ++attempt) {
    may_be_committed_ = true;
    if (log_.TryCommit(version, lines)) break;
    may_be_committed_ = false;
    if (attempt == kMostAttempts) {
      ThrowConflict("DELTA_MAX_COMMIT_RETRIES_EXCEEDED", log_.root(), version,
                    "came first, as all before it did");
    }
    std::this_thread::sleep_for(
        std::chrono::milliseconds(RandomId() % std::min(attempt, kLongestPauseMillis)));
    version = CatchUp(version);
  }
  session_.relations().RefreshPath(log_.root());
  try {
    if (version == 0 || version % CheckpointInterval(table_.metadata) != 0) return;
    const SnapshotPtr newest = log_.Latest();
    log_.WriteCheckpoint(*(newest->version == version ? newest : log_.At(version)));
  } catch (const Error& error) {
    LogWarning("Version %d of %s is committed, but has no checkpoint: %s", version, log_.root(),
               error.what());
  }
}

}  // namespace minispark::sql::delta
