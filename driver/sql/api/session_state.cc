#include "driver/sql/api/session_state.h"

#include "common/columnar/sql_error.h"
#include "common/sql_settings.h"
#include "common/state_dir.h"
#include "driver/runtime.h"
#include "driver/sql/optimizer/optimizer.h"
#include "driver/sql/task_errors.h"
#include "executor/sql/functions/text_conversion.h"

namespace minispark::sql {
namespace {

const Setting* FindSetting(const auto& all, const std::string& key) {
  const auto found = std::ranges::find(all, key, &Setting::name);
  return found == all.end() ? nullptr : *found;
}

void CheckChangeable(const std::string& key) {
  if (FindSetting(settings::kAll, key) != nullptr || key == settings::kBatchRows.name ||
      key == settings::kWarehouseDir.name) {
    throw SqlError(
        key.starts_with("spark.sql.") ? "CANNOT_MODIFY_STATIC_CONFIG" : "CANNOT_MODIFY_CONFIG",
        key + " is fixed when the application starts. Pass it with --conf.");
  }
}

void SetChecked(Config& config, const std::string& key, const std::string& value) {
  if (key == settings::kTimeZone.name && !value.empty() && !TimeZone::Find(value)) {
    throw SqlError("INVALID_CONF_VALUE.TIME_ZONE",
                   "'" + value + "' is no time zone. Give a region such as Europe/Paris, or an " +
                       "offset such as +05:30.");
  }
  if (const absl::Status status = config.Set(key, value); !status.ok()) {
    throw SqlError(FindSetting(settings::kAllOfSql, key) == nullptr ? "SQL_CONF_NOT_FOUND"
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

void SessionState::Set(const std::string& key, const std::string& value) {
  CheckChangeable(key);
  const std::lock_guard lock(mutex_);
  config_ = With(*config_, {{key, value}});
}

void SessionState::Reset(const std::string& key) {
  CheckChangeable(key);
  const std::lock_guard lock(mutex_);
  Settings kept;
  if (!key.empty()) kept = config_->values();
  kept.erase(key);
  config_ = With(*initial_, kept);
}

std::optional<std::string> SessionState::Get(const std::string& key) const {
  if (key == settings::kTimeZone.name) return time_zone();
  const std::shared_ptr<const Config> now = config();
  if (key == settings::kWarehouseDir.name) return WarehouseOf(*now);
  if (now->values().contains(key)) return now->values().at(key);
  const Setting* setting = FindSetting(settings::kAllOfSql, key);
  if (setting == nullptr) setting = FindSetting(settings::kAll, key);
  if (setting == nullptr || setting->fallback.empty()) return std::nullopt;
  return std::string(setting->fallback);
}

SessionState::Settings SessionState::AllSettings() const { return config()->values(); }

std::string SessionState::time_zone() const {
  return TimeZone::PortableName(config()->Text(settings::kTimeZone));
}

std::shared_ptr<Query> SessionState::Prepare(const PlanPtr& plan, internal::Where where) const {
  const std::shared_ptr<const Config> now = config();
  return std::make_shared<Query>(runtime_, *now, Optimize(plan, *now), where);
}

std::shared_ptr<CachedTable> SessionState::Cache(const PlanPtr& plan, StorageLevel level) const {
  const std::shared_ptr<const Config> now = config();
  const PlanPtr optimized = Optimize(plan, *now);
  return CacheQuery(std::make_shared<Query>(runtime_, *now, optimized, internal::Where::current()),
                    optimized, level);
}

TablePtr SessionState::Open(const FileSource& files) const {
  return WithSqlErrors([&] { return OpenFiles(files, runtime_, *config()); });
}

bool SessionState::Write(const FileTarget& target, const PlanPtr& plan, internal::Where where) {
  const Schema schema = SchemaOf(plan->output);
  if (!ShouldWrite(target, schema)) return false;
  Prepare(plan, where)->Run([&](const internal::NodePtr& batches) {
    WithSqlErrors([&] { return WriteFiles(target, batches, schema, *config(), where); });
  });
  relations_.RefreshPath(target.path);
  return true;
}

void SessionState::CancelAllJobs() const { runtime_->CancelJobs(std::nullopt); }

}  // namespace minispark::sql
