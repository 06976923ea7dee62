#include "driver/sql/api/session_state.h"

#include "common/columnar/sql_error.h"
#include "common/delta_settings.h"
#include "common/spark_settings.h"
#include "common/sql_settings.h"
#include "common/state_dir.h"
#include "common/storage/plugin_loader.h"
#include "driver/runtime.h"
#include "driver/sql/analyzer/scope.h"
#include "driver/sql/catalog/origins.h"
#include "driver/sql/delta/delta_table.h"
#include "driver/sql/delta/writing.h"
#include "driver/sql/optimizer/optimizer.h"
#include "driver/sql/parser/spelling.h"
#include "driver/sql/parser/substitution.h"
#include "driver/sql/task_errors.h"
#include "executor/sql/functions/text_conversion.h"

namespace minispark::sql {
namespace {

bool IsOfTheApplication(const std::string& key) {
  if (IsStorageKey(key)) return true;
  const Setting* setting = FindDeclaredSetting(key);
  return setting != nullptr && std::ranges::count(settings::kAllOfSql, key, &Setting::name) == 0 &&
         std::ranges::count(settings::kAllOfDelta, key, &Setting::name) == 0;
}

void CheckChangeable(const std::string& key) {
  if (SessionState::IsChangeable(key)) return;
  throw SqlError(
      key.starts_with("spark.sql.") ? "CANNOT_MODIFY_STATIC_CONFIG" : "CANNOT_MODIFY_CONFIG",
      key + " is fixed when the application starts. Pass it with --conf.");
}

void SetChecked(Config& config, const std::string& key, const std::string& value) {
  if (key == settings::kTimeZone.name && !value.empty() && !TimeZone::Find(value)) {
    throw SqlError("INVALID_CONF_VALUE.TIME_ZONE",
                   "'" + value + "' is no time zone. Give a region such as Europe/Paris, or an " +
                       "offset such as +05:30.");
  }
  if (const absl::Status status = config.Set(key, value); !status.ok()) {
    throw SqlError(absl::IsUnimplemented(status)         ? "UNSUPPORTED_FEATURE"
                   : FindDeclaredSetting(key) == nullptr ? "SQL_CONF_NOT_FOUND"
                                                         : "INVALID_CONF_VALUE",
                   std::string(status.message()));
  }
}

std::shared_ptr<const Config> With(const Config& base, const SessionState::Settings& settings) {
  const auto config = std::make_shared<Config>(base);
  for (const auto& [key, value] : settings) SetChecked(*config, key, value);
  return config;
}

std::string WarehouseOf(const Config& config) {
  const std::string folder = config.Text(settings::kWarehouseDir);
  if (folder.find("://") != std::string::npos) {
    ThrowUnsupported("a warehouse at a URL such as " + folder + ". Give a local or mounted folder");
  }
  return folder.empty() ? (StateDir() / "warehouse").string() : folder;
}

}  // namespace

SessionState::SessionState(const Context& context, const Settings& settings)
    : context_(context),
      runtime_(internal::Runtime::Active()),
      initial_(With(runtime_->config(), settings)),
      relations_(*this, WarehouseOf(*initial_)),
      config_(initial_) {}

std::shared_ptr<const Config> SessionState::config() const {
  const std::lock_guard lock(mutex_);
  return config_;
}

bool SessionState::IsNote(const std::string& key) {
  return key.starts_with("spark.") && !key.starts_with("spark.sql.") && !FindSparkSetting(key) &&
         FindDeclaredSetting(key) == nullptr;
}

bool SessionState::IsChangeable(const std::string& key) {
  if (key == settings::kBatchRows.name || key == settings::kWarehouseDir.name) return false;
  return key == settings::kAppName.name || !IsOfTheApplication(key);
}

void SessionState::Set(const std::string& key, const std::string& value) {
  CheckChangeable(key);
  const std::lock_guard lock(mutex_);
  if (IsNote(key)) {
    notes_[key] = value;
  } else {
    config_ = With(*config_, {{key, value}});
  }
}

void SessionState::Reset(const std::string& key) {
  CheckChangeable(key);
  const std::lock_guard lock(mutex_);
  Settings kept;
  if (!key.empty()) kept = config_->values();
  kept.erase(key);
  std::erase_if(notes_, [&](const auto& note) { return key.empty() || note.first == key; });
  config_ = With(*initial_, kept);
}

std::optional<std::string> SessionState::Get(const std::string& key) const {
  if (key == settings::kTimeZone.name) return time_zone();
  const std::shared_ptr<const Config> now = config();
  if (key == settings::kWarehouseDir.name) return WarehouseOf(*now);
  if (const Settings all = AllSettings(); all.contains(key)) return all.at(key);
  const Setting* setting = FindDeclaredSetting(key);
  const std::string_view fallback = setting != nullptr
                                        ? setting->fallback
                                        : FindSparkSetting(key).value_or(SparkSetting()).fallback;
  // Programs compute with this one.
  if (key == settings::kShufflePartitions.name)
    return std::to_string(runtime_->default_parallelism());
  return fallback.empty() ? std::nullopt : std::optional<std::string>(fallback);
}

SessionState::Settings SessionState::AllSettings() const {
  const std::lock_guard lock(mutex_);
  Settings all = notes_;
  all.insert(config_->values().begin(), config_->values().end());
  return all;
}

std::string SessionState::time_zone() const {
  return TimeZone::PortableName(config()->Text(settings::kTimeZone));
}

std::string SessionState::FormatOr(const std::string& format) const {
  return Lower(format.empty() ? config()->Text(settings::kDefaultFormat) : format);
}

std::string SessionState::Substituted(const std::string& text) const {
  if (!config()->Flag(settings::kSubstitute)) return text;
  return Substitute(text, [this](const std::string& key) { return Get(key).value_or(""); });
}

std::shared_ptr<Query> SessionState::Prepare(const PlanPtr& plan, internal::Where where) const {
  const std::shared_ptr<const Config> now = config();
  const delta::SnapshotScope snapshots;
  return std::make_shared<Query>(runtime_, *now, Optimize(plan, *now), where);
}

std::shared_ptr<CachedTable> SessionState::Cache(const PlanPtr& plan, StorageLevel level) const {
  const std::shared_ptr<const Config> now = config();
  const delta::SnapshotScope snapshots;
  const PlanPtr optimized = Optimize(plan, *now);
  return CacheQuery(std::make_shared<Query>(runtime_, *now, optimized, internal::Where::current()),
                    optimized, level);
}

TablePtr SessionState::Open(const FileSource& files) const {
  const int64_t now = NextMoment();
  if (delta::IsDelta(files.format)) return OfFiles(delta::OpenTable(files, *config()), files, now);
  return OfFiles(WithSqlErrors([&] { return OpenFiles(files, runtime_, *config()); }), files, now);
}

TablePtr SessionState::UnderSettings(const TablePtr& table) const {
  const TablePtr changed = WithSettings(table, FilesBehind(table)->options, *config());
  return changed == table ? table : WithOriginOf(changed, table);
}

bool SessionState::Write(const FileTarget& target, const PlanPtr& plan, internal::Where where) {
  if (delta::IsDelta(target.format)) return delta::Save(*this, {target}, plan, where);
  delta::CheckIsNoTable(target);
  const Schema schema = SchemaOf(plan->output);
  if (!ShouldWrite(target, schema)) return false;
  Prepare(plan, where)->Run([&](const internal::NodePtr& batches) {
    WithSqlErrors([&] { return WriteFiles(target, batches, schema, *config(), where); });
  });
  relations_.RefreshPath(target.path, target.mode == SaveMode::kAppend);
  return true;
}

void SessionState::CancelJobs(const std::optional<std::string>& group) const {
  runtime_->CancelJobs(group);
}

AnalyzedPtr ReadingFrom(const TablePtr& table, const Analyzed& query) {
  const PlanPtr scan = ScanAs(OfCachedQuery(table, query.plan), query.plan->output);
  Scope scope{.plan = scan, .columns = query.scope->Visible(), .lineage = query.scope->lineage};
  for (size_t place = 0; place < scope.columns.size(); ++place) {
    scope.columns[place].attribute = scan->output[place];
  }
  scope.fallback = std::make_shared<Fallback>(Fallback{.plan = scan, .input = query.scope});
  return std::make_shared<Analyzed>(Analyzed{scan, std::make_shared<Scope>(std::move(scope))});
}

}  // namespace minispark::sql
