#include "driver/runtime.h"

#include <absl/strings/numbers.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>

#include "common/executor_launch.h"
#include "common/host.h"
#include "common/log_file.h"
#include "common/logging.h"
#include "common/shipping.h"
#include "common/state_dir.h"
#include "common/status.h"
#include "common/status_line.h"
#include "common/storage/plugin_loader.h"
#include "driver/redaction.h"
#include "executor/environment.h"
#include "executor/shipped_files.h"
#include "executor/task_context.h"

namespace minispark::internal {
namespace {

constexpr int kMaxLocalSlots = 4096;

std::mutex active_mutex;
thread_local std::string job_group;

std::weak_ptr<Runtime>& ActiveRuntime() {
  static auto* runtime = new std::weak_ptr<Runtime>;
  return *runtime;
}

Config WithMaster(Config config) {
  if (config.Text(settings::kMaster).empty())
    ThrowIfError(config.Set(settings::kMaster, DefaultMasterUrl().value_or("local[*]")));
  return config;
}

absl::StatusOr<std::unique_ptr<Backend>> NewBackend(const std::string& master,
                                                    const AppSetup& app) {
  if (master.find("://") != std::string::npos) {
    MS_ASSIGN_OR_RETURN(const rpc::Address address, rpc::Address::FromMasterUrl(master));
    return NewClusterBackend(app, address);
  }
  if (master == "slurm") {
    return absl::InvalidArgumentError(
        "The master 'slurm' works only when it is given to 'minispark submit', 'sql', 'shell' or "
        "'connect run'.");
  }
  int slots = master == "local" ? 1 : master == "local[*]" ? HostCores() : 0;
  if (slots > 0 || (master.starts_with("local[") && master.ends_with(']') &&
                    absl::SimpleAtoi(master.substr(6, master.size() - 7), &slots) && slots > 0 &&
                    slots <= kMaxLocalSlots)) {
    return NewEmbeddedBackend(app, slots);
  }
  return absl::InvalidArgumentError(absl::StrFormat(
      "The master '%s' is not supported. Use local, local[N] with N up to %d, local[*] or "
      "minispark://HOST:PORT.",
      master, kMaxLocalSlots));
}

AppId ClaimAppId() {
  if (const std::optional<AppId> given = ParseAppId(GetEnv(kAppIdVariable).value_or(""))) {
    unsetenv(kAppIdVariable);
    // A driver on a worker must not outlive its guard, should both that and the worker be killed.
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    return *given;
  }
  ThrowIfError(MakePrivateDirs(AppsDir()));
  while (true) {
    const AppId id = NewAppId();
    if (mkdir(AppDir(id).c_str(), 0700) == 0) return id;
    if (errno != EEXIST) ThrowIfError(ErrnoError("create the folder", AppDir(id)));
  }
}

}  // namespace

std::shared_ptr<Runtime> Runtime::Create(Config config, std::function<void()> on_killed) {
  const std::lock_guard lock(active_mutex);
  if (!ActiveRuntime().expired()) throw Error("A process can have only one Context at a time.");
  std::shared_ptr<Runtime> runtime(new Runtime(std::move(config), std::move(on_killed)));
  ActiveRuntime() = runtime;
  return runtime;
}

std::shared_ptr<Runtime> Runtime::Active() {
  const std::lock_guard lock(active_mutex);
  std::shared_ptr<Runtime> runtime = ActiveRuntime().lock();
  if (runtime == nullptr) {
    throw Error("Shared variables work only in the driver and on a task's own thread.");
  }
  return runtime;
}

Runtime::Runtime(Config config, std::function<void()> on_killed)
    : config_(WithMaster(std::move(config))) {
  const std::string master = config_.Text(settings::kMaster);
  AppSetup app{.name = config_.Text(settings::kAppName),
               .config = config_,
               .blobs = blobs_,

               .on_killed = std::move(on_killed)};
  if (app.name.empty()) app.name = program_invocation_short_name;
  SetShippedFiles(ValueOrThrow(FilesToShip(config_)));
  ConfigureStorage(config_);
  checkpoint_dir_ = config_.Text(settings::kCheckpointDir);

  app.id = id_ = ClaimAppId();
  folder_ = ValueOrThrow(AppFolder::Hold(id_, config_));
  blobs_.set_scratch_dir(AppDir(id_));
  event_log_.emplace(ValueOrThrow(
      EventLogWriter::Create(EventLogPath(id_), {config_.Number(settings::kEventFileBytes)})));
  proto::Event event;
  proto::Event::AppStarted& started = *event.mutable_app_started();
  started.set_id(id_);
  started.set_name(app.name);
  started.set_master(master);
  started.set_host(HostName());
  started.set_pid(getpid());
  for (const auto& [key, value] : config_.values()) {
    proto::SettingValue& setting = *started.add_settings();
    setting.set_key(key);
    setting.set_value(Redacted(key, value));
  }
  event_log_->Append(event);
  event_log_->Flush();
  LogFile text_log = ValueOrThrow(LogFile::Open(DriverLogPath(id_), config_));
  if (config_.Flag(settings::kShowProgress) && StatusLine::Available()) {
    event_log_->Observe([&bar = progress_bar_.emplace()](const auto& each) { bar.Apply(each); });
  }

  absl::StatusOr<std::unique_ptr<Backend>> backend = NewBackend(master, app);
  if (!backend.ok() && !std::filesystem::exists(DriverOutputPath(id_, true)))
    RemoveTree(AppDir(id_));
  backend_ = ValueOrThrow(std::move(backend));
  coordinator_ = std::make_unique<Coordinator>(*backend_, config_, *event_log_, blobs_);
  StartLogging(std::move(text_log), /*keep_console=*/true);
}

void Runtime::Start() {
  const int slots = ValueOrThrow(backend_->Start(*coordinator_));
  default_parallelism_ = config_.Number(settings::kDefaultParallelism, slots);
}

void Runtime::Abort(const std::string& reason) {
  Tell([reason](Coordinator& coordinator) { coordinator.Abort(reason); });
}

bool Runtime::Stop(proto::Event::AppEnded::State state, const std::string& error) {
  const std::lock_guard lock(stopping_);
  if (stopped_cleanly_) return *stopped_cleanly_;
  Abort("The application has ended.");
  stopped_cleanly_ = backend_->Stop();
  proto::Event event;
  event.mutable_app_ended()->set_state(state);
  event.mutable_app_ended()->set_error(error);
  event_log_->Append(event);
  event_log_->Flush();
  event_log_.reset();
  progress_bar_.reset();
  StopLogging();
  folder_.reset();
  const std::lock_guard active_lock(active_mutex);
  ActiveRuntime().reset();
  return *stopped_cleanly_;
}

Runtime::Ticket Runtime::NewTicket() {
  const std::lock_guard lock(lineage_mutex_);
  return {job_group, ++tickets_};
}

void Runtime::SetJobGroup(std::string group) { job_group = std::move(group); }

void Runtime::CancelJobs(const std::optional<std::string>& group) {
  const std::lock_guard lock(lineage_mutex_);
  cancelled_through_[group] = tickets_;
  Tell([group](Coordinator& coordinator) { coordinator.CancelJobs(group); });
}

JobOutcome Runtime::RunJob(const Ticket& ticket, const std::function<PlannedJob(Planner&)>& plan,
                           int64_t result_allowance) {
  if (TaskContext::Current() != nullptr) {
    throw PermanentError("Actions run only in the driver, not inside a task.");
  }
  auto submission = std::make_shared<std::pair<PlannedJob, std::promise<JobOutcome>>>();
  std::future<JobOutcome> outcome = submission->second.get_future();
  {
    const std::lock_guard lock(lineage_mutex_);
    for (const auto& group : {std::optional(ticket.group), std::optional<std::string>()}) {
      const auto cancelled = cancelled_through_.find(group);
      if (cancelled != cancelled_through_.end() && ticket.number <= cancelled->second) {
        throw Cancelled(kJobCancelled);
      }
    }
    submission->first = plan(planner_);
    submission->first.group = ticket.group;
    backend_->loop().Post([this, result_allowance, submission = std::move(submission)] {
      coordinator_->Submit(std::move(submission->first), result_allowance,
                           std::move(submission->second));
    });
  }
  try {
    return outcome.get();
  } catch (const std::future_error&) {
    throw Error("The application has ended.");
  }
}

void Runtime::Tell(std::function<void(Coordinator&)> use) {
  backend_->loop().Post([this, use = std::move(use)] { use(*coordinator_); });
}

std::string Runtime::checkpoint_dir() {
  const std::lock_guard lock(lineage_mutex_);
  return checkpoint_dir_;
}

void Runtime::set_checkpoint_dir(std::string dir) {
  const std::lock_guard lock(lineage_mutex_);
  checkpoint_dir_ = std::move(dir);
}

}  // namespace minispark::internal
