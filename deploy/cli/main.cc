// The flags of the `minispark` command. Exit codes: 0 for success, 1 for a failure, 2 for a wrong
// command line, and for `submit` the job's own.

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "common/config.h"
#include "common/file.h"
#include "common/python_home.h"
#include "common/rpc/address.h"
#include "common/rpc/credentials.h"
#include "common/status.h"
#include "common/units.h"
#include "deploy/cli/commands.h"
#include "deploy/slurm/protocol.h"

namespace minispark::cli {
namespace {

constexpr int kFailure = 1;
constexpr int kUsageError = 2;

CLI::Validator Between(int least, int most) {
  return {[=](const std::string& text) -> std::string {
            int value = 0;
            if (CLI::detail::lexical_cast(text, value) && value >= least && value <= most)
              return "";
            return absl::StrFormat("'%s' is not a whole number from %d to %d", text, least, most);
          },
          ""};
}

class CommandLine {
 public:
  CommandLine() {
    app_.set_version_flag("--version", "minispark " MINISPARK_VERSION);
    app_.require_subcommand(0, 1);
    AddCluster();
    AddSubmit();
    AddSql();
    AddConnect();
    AddInspection();
    AddUi();
    AddDaemons();
    Add(app_, "new", "Write a starter project for a job in C++",
        [this] { return WriteStarterProject(new_folder_); })
        .add_option("DIR", new_folder_, "A new or empty folder")
        ->required();
  }

  int Run(int argc, char** argv) {
    try {
      app_.parse(argc, argv);
    } catch (const CLI::Success& request) {
      return app_.exit(request);
    } catch (const CLI::ParseError& error) {
      std::string command = "minispark";
      for (const CLI::App* at = &app_; !at->get_subcommands().empty();) {
        at = at->get_subcommands().front();
        command += " " + at->get_name();
      }
      absl::FPrintF(stderr, "minispark: %s\nSee '%s --help'.\n", error.what(), command);
      return kUsageError;
    }
    if (!action_) {
      absl::FPrintF(stderr, "%s", app_.help());
      return kUsageError;
    }
    absl::Status status = action_();
    status.Update(FlushStandardOutput());
    if (status.ok()) return 0;
    absl::FPrintF(stderr, "minispark: %s\n", status.message());
    return kFailure;
  }

 private:
  CLI::App& Add(CLI::App& parent, const char* name, const char* help,
                const std::function<absl::Status()>& action) {
    return *parent.add_subcommand(name, help)->callback([this, action] { action_ = action; });
  }

  static void AddPort(CLI::App& command, int& port, const std::string& help) {
    command.add_option("--port", port, help)->check(Between(0, 65535))->type_name("PORT");
  }

  // `share` words how much of the machine a worker takes by default.
  void AddWorkerSize(CLI::App& command, const std::string& share) {
    WorkerFlags& worker = cluster_.worker;
    command.add_option("--cores", worker.cores, "Cores of a worker (default: " + share + "all)")
        ->check(Between(1, 4096));
    command
        .add_option_function<std::string>(
            "--memory",
            [&worker](const std::string& text) {
              worker.memory = ParseBytes(text, kMiB).value_or(0);
              if (worker.memory >= 16 * kMiB) return;
              throw CLI::ValidationError("--memory", "'" + text + "' is not a size of 16m or more");
            },
            "Memory of a worker, such as 4g (default: " + share + "3/4 of all)")
        ->type_name("SIZE");
    command
        .add_option("--work-dir", worker.work_dir,
                    "Where shuffle and spill files go (default: in the state folder)")
        ->type_name("DIR");
    command
        .add_option("--timeout", worker.timeout_seconds,
                    "Silence after which a worker counts as lost (default: 30)")
        ->check(Between(1, 86400))
        ->type_name("SECONDS");
  }

  void AddCluster() {
    CLI::App& cluster =
        *app_.add_subcommand("cluster", "Start, show or stop a cluster on this host");
    CLI::App& start = Add(cluster, "start", "Start a master and workers in the background",
                          [this] { return StartCluster(cluster_); });
    start.add_option("--workers", cluster_.workers, "Worker processes (default: 2)")
        ->check(Between(1, 256));
    AddWorkerSize(start, "its share of ");
    AddPort(start, cluster_.port, "The master's port; 0 picks a free one (default: 7077)");
    CLI::App& status = Add(cluster, "status", "Show the workers and running applications",
                           [this] { return ShowStatus(master_url_, inspect_.json); });
    status.add_option("--master", master_url_, "Another cluster's master")->type_name("URL");
    status.add_flag("--json", inspect_.json, "Print JSON");
    Add(cluster, "stop", "Stop the cluster and its applications", StopCluster);
  }

  void AddSetting(CLI::App& command, const char* flag, const char* type, const Setting& setting) {
    command
        .add_option_function<std::string>(
            flag,
            [this, flag, &setting](const std::string& value) {
              Check(flag, named_settings_.emplace_back(std::string(setting.name) + "=" + value));
            },
            std::string(setting.help))
        ->type_name(type);
  }

  // The flags of a command that starts an application.
  void AddApplicationFlags(CLI::App& command) {
    AddSetting(command, "--master", "URL", settings::kMaster);
    AddSetting(command, "--name", "NAME", settings::kAppName);
    AddSetting(command, "--num-executors", "N", settings::kExecutorInstances);
    AddSetting(command, "--executor-cores", "N", settings::kExecutorCores);
    AddSetting(command, "--executor-memory", "SIZE", settings::kExecutorMemory);
    command.add_option("-c,--conf", submit_.settings, "A setting; see 'minispark settings'")
        ->allow_extra_args(false)
        ->each([](const std::string& assignment) { Check("", assignment); })
        ->type_name("KEY=VALUE");
    // As in Spark, a flag beats a --conf of the same setting.
    command.parse_complete_callback([this] {
      submit_.settings.insert(submit_.settings.end(), named_settings_.begin(),
                              named_settings_.end());
    });
  }

  void AddSubmit() {
    CLI::App& submit = Add(app_, "submit", "Run a job. Its output and exit code are the command's",
                           [this] { return Submit(submit_); });
    AddApplicationFlags(submit);
    AddSetting(submit, "--files", "FILES", settings::kFiles);
    AddSetting(submit, "--deploy-mode", "MODE", settings::kDeployMode);
    submit.get_option("--deploy-mode")->check(CLI::IsMember({"client", "cluster"}));
    submit.add_flag_callback(
        "--supervise",
        [this] { named_settings_.push_back(std::string(settings::kSupervise.name) + "=true"); },
        std::string(settings::kSupervise.help));
    AddSetting(submit, "--py-files", "FILES", settings::kPyFiles);
    submit
        .add_option("JOB", submit_.command,
                    "A binary built with minispark or a .py script, and its arguments")
        ->required();
    submit.positionals_at_end();
    AddApplicationFlags(Add(app_, "shell", "Open a Python prompt with `sc` and `spark`",
                            [this] { return RunPythonShell(submit_); }));
    Add(app_, "settings", "List the settings that --conf takes", [] {
      absl::PrintF("%s", SettingsPage());
      return absl::OkStatus();
    });
  }

  void AddSql() {
    CLI::App& sql = Add(app_, "sql", "Run SQL: from a text, a file, standard input or a prompt",
                        [this] { return SubmitSql(submit_); });
    const auto pass_on = [&](const char* flag, const char* type, const char* help) {
      const auto add = [this, flag](const std::string& value) {
        submit_.command.insert(submit_.command.end(), {flag, value});
      };
      return sql.add_option_function<std::string>(flag, add, help)->type_name(type);
    };
    CLI::Option* text = pass_on("-e", "TEXT", "Statements, with semicolons between them");
    pass_on("-f", "FILE", "A file of statements")->excludes(text);
    pass_on("--format", "FORMAT", "How to print results (default: table)")
        ->check(CLI::IsMember({"table", "csv", "json"}));
    sql.add_flag_callback(
        "--timing", [this] { submit_.command.emplace_back("--timing"); },
        "Print each statement's time on standard error");
    AddApplicationFlags(sql);
  }

  void AddConnect() {
    CLI::App& connect = *app_.add_subcommand("connect", "Start or stop a server for PySpark");
    AddServerFlags(Add(connect, "start", "Start a Spark Connect server in the background",
                       [this] { return StartConnect(connect_, submit_); }));
    AddServerFlags(Add(connect, "run", "Run a Spark Connect server in the foreground",
                       [this] { return RunConnect(connect_, submit_); }));
    Add(connect, "url", "Print the running server's URL, with its token", PrintConnectUrl);
    Add(connect, "stop", "Stop the server and its queries", StopConnect);
  }

  void AddServerFlags(CLI::App& start) {
    AddPort(start, connect_.port, "0 picks a free one (default: 15002)");
    CLI::Option* host =
        start
            .add_option("--host", connect_.host,
                        "The name by which other hosts reach it (default: none can)")
            ->type_name("NAME");
    const auto add_file = [&](const char* flag, std::string& path, const char* help) {
      host->needs(start.add_option(flag, path, help)->type_name("FILE")->needs(host));
    };
    add_file("--certificate", connect_.certificate, "A TLS certificate for that name, as PEM");
    add_file("--key", connect_.key, "Its private key");
    start.add_option("--bind", connect_.bind, "The address to listen on (default: that name's)")
        ->type_name("ADDRESS")
        ->needs(host);
    AddApplicationFlags(start);
  }

  static void Check(const std::string& flag, const std::string& assignment) {
    const absl::Status status = Config().SetAssignment(assignment);
    if (!status.ok())
      throw CLI::ValidationError((flag.empty() ? "" : flag + ": ") + MessageOf(status));
  }

  void AddInspection() {
    const auto add = [&](const char* name, const char* help, auto command) {
      return &Add(app_, name, help, [this, command] { return command(inspect_); });
    };
    CLI::App* apps = add("apps", "List applications, running and ended", ShowApps);
    CLI::App* stages = add("stages", "Show an application's stages", ShowStages);
    CLI::App* tasks = add("tasks", "Show an application's tasks", ShowTasks);
    CLI::App* logs = add("logs", "Show what an application and its tasks logged", ShowLogs);
    CLI::App* kill = add("kill", "End an application", [this](const InspectFlags& flags) {
      return KillApp(flags.app, master_url_);
    });
    CLI::App* trace = add("trace", "Print an application's trace, which Perfetto opens", ShowTrace);
    for (CLI::App* command : {stages, tasks, logs, kill, trace}) {
      command->add_option("APP", inspect_.app, "An id from 'minispark apps', or 'last'")
          ->required();
    }
    for (CLI::App* command : {apps, stages, tasks}) {
      command->add_flag("--json", inspect_.json, "Print JSON");
    }
    const auto add_filter = [](CLI::App* command, const char* flag, std::optional<int>& value,
                               const char* help) {
      command->add_option_function<int>(
                 flag, [&value](int number) { value = number; }, help)
          ->check(Between(0, std::numeric_limits<int>::max()));
    };
    for (CLI::App* command : {tasks, logs}) {
      add_filter(command, "--stage", inspect_.stage, "Only this stage. They count from 0");
    }
    add_filter(logs, "--task", inspect_.task, "Only the attempts at this partition");
    add_filter(logs, "--executor", inspect_.executor, "Only this executor");
    logs->add_flag("-f,--follow", inspect_.follow, "Go on until the application ends");
    kill->add_option("--master", master_url_, "The master, if the driver is on another host")
        ->type_name("URL");
  }

  void AddUi() {
    CLI::App& ui = Add(app_, "ui", "Serve the web UI, its JSON and Prometheus metrics",
                       [this] { return RunUi(ui_); });
    ui.add_option("--host", ui_.host, "The address to listen on (default: 127.0.0.1)");
    ui.add_option_function<int>(
          "--port", [this](int port) { ui_.port = port; },
          "0 picks a free one (default: the first free one from 4040 on)")
        ->check(Between(0, 65535))
        ->type_name("PORT");
    ui.add_option("--master", ui_.master, "Another cluster's master")->type_name("URL");
    ui.add_flag("--viewer-token", ui_.viewer_token, "Print a token that can only read, and exit");
  }

  void AddDaemons() {
    CLI::App& master = Add(app_, "master", "Run a master in the foreground",
                           [this] { return RunMaster(master_); });
    master.add_option("--host", master_.host, "The address to listen on (default: 127.0.0.1)");
    AddPort(master, master_.port, "0 picks a free one (default: 7077)");
    WorkerFlags& flags = cluster_.worker;
    CLI::App& worker = Add(app_, "worker", "Run a worker in the foreground",
                           [&flags] { return RunWorker(flags); });
    worker.add_option("URL", flags.master, "The master, as minispark://HOST:PORT")->required();
    worker.add_option("--host", flags.host,
                      "The address to serve files on (default: the one that leads to the master)");
    AddPort(worker, flags.port, "The port for that (default: a free one)");
    AddWorkerSize(worker, "");
    worker
        .add_option("--drain-timeout", flags.drain_seconds,
                    "How long applications get to move away after SIGTERM (default: 60)")
        ->check(Between(0, 86400))
        ->type_name("SECONDS");
    const char* pid_help = "Written once it is up, and locked while it runs";
    master.add_option("--pid-file", master_.pid_file, pid_help)->type_name("FILE");
    worker.add_option("--pid-file", flags.pid_file, pid_help)->type_name("FILE");
    Add(app_, "health", "Exit with 0 if a master or worker is up and answers",
        [this] { return CheckHealth(master_.pid_file); })
        .add_option("PID_FILE", master_.pid_file, "Its --pid-file")
        ->required();
    Add(app_, slurm::kWorkerCommand, "What --master slurm runs on a node", RunSlurmNode).group("");
    Add(app_, "certs", "Make the TLS certificate that a cluster of several hosts needs", [] {
      MS_RETURN_IF_ERROR(rpc::CreateCertificate());
      absl::PrintF("Copy %s into the state folder of every host.\n",
                   rpc::CredentialsDir().string());
      return absl::OkStatus();
    });
  }

  CLI::App app_{"Spark's model as a C++ cluster runtime.", "minispark"};
  std::function<absl::Status()> action_;
  ClusterFlags cluster_{.port = rpc::kDefaultMasterPort};
  MasterFlags master_{.port = rpc::kDefaultMasterPort};
  SubmitFlags submit_;
  ConnectFlags connect_;
  std::vector<std::string> named_settings_;
  InspectFlags inspect_;
  UiFlags ui_;
  std::string master_url_;
  std::string new_folder_;
};

}  // namespace
}  // namespace minispark::cli

int main(int argc, char** argv) { return minispark::cli::CommandLine().Run(argc, argv); }
