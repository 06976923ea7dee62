// Random jobs under random kills. tests/soak.sh runs it at any length.

#include <csignal>
#include <random>

#include "common/host.h"
#include "tests/faults/fault_test.h"

namespace minispark::test {
namespace {

namespace fs = std::filesystem;

constexpr int kWorkers = 3;

int NumberFrom(const char* variable, int otherwise) {
  const std::optional<std::string> text = GetEnv(variable);
  return text ? std::stoi(*text) : otherwise;
}

class Soak : public FaultTest {
 protected:
  void RunJob(int seed) {
    random_.seed(seed);
    const TempDir folder;
    // Three strikes cannot use up a task's attempts.
    Lines settings = {"spark.network.timeout=2s"};
    for (const char* option : {"spark.shuffle.readHostLocalDisk=false", "spark.speculation=true",
                               "spark.executor.memory=16m", "spark.executor.cores=1"}) {
      if (Below(3) == 0) settings.emplace_back(option);
    }
    fs::remove_all(cluster_.state_dir() + "/apps");
    Process job = Submit({"random_job", std::to_string(seed), folder.path()}, settings);
    for (int strikes = 1 + Below(3); strikes > 0 && AwaitEvents(job, Below(1500)); --strikes)
      Strike();
    ASSERT_THAT(job.Wait(), Prints("right\n")) << "seed " << seed << "\n" << Logs();
  }

  // How often each kind of fault struck a running job.
  std::map<std::string, int> strikes_;

 private:
  int Below(size_t limit) { return static_cast<int>(random_() % limit); }

  uintmax_t EventBytes() const {
    std::error_code absent;
    for (const auto& app : fs::directory_iterator(cluster_.state_dir() + "/apps", absent)) {
      if (const uintmax_t size = fs::file_size(app.path() / "events", absent); !absent) return size;
    }
    return 0;
  }

  // Waits until the event log has grown by that much. False if the job ends first.
  bool AwaitEvents(const Process& job, uintmax_t bytes) const {
    const uintmax_t target = EventBytes() + bytes;
    WaitUntil("the job gets on", [&] { return EventBytes() > target || !IsAlive(job.pid()); });
    return IsAlive(job.pid());
  }

  void Strike() {
    const Json status = cluster_.Status();
    if (status.at("workers").empty()) return;
    const Json& worker = status.at("workers").at(Below(status.at("workers").size()));
    const int kind = Below(20);
    if (kind < 8) {
      StrikeExecutor(worker, kind == 0 ? SIGSTOP : SIGKILL);
    } else if (kind < 15) {
      if (worker.at("state") != "alive") return;
      ++strikes_[kind < 12 ? "workers killed" : "workers drained"];
      kill(worker.at("pid"), kind < 12 ? SIGKILL : SIGTERM);
      cluster_.AddWorker({"--cores", "2"});
    } else if (kind < 18) {
      DeleteShuffleFiles();
    } else {
      ++strikes_["masters killed"];
      kill(status.at("master_pid"), SIGKILL);
      cluster_.StartMasterAt(status.at("master"));
    }
  }

  void StrikeExecutor(const Json& worker, int signal) {
    for (const pid_t pid : Column<int>(worker.at("executors"), "pid")) {
      if (pid <= 0 || kill(pid, signal) != 0) continue;
      ++strikes_[signal == SIGSTOP ? "executors stopped" : "executors killed"];
      return;
    }
  }

  void DeleteShuffleFiles() {
    std::error_code gone;
    int deleted = 0;
    for (fs::recursive_directory_iterator next(cluster_.work_dir(), gone), end; next != end;
         next.increment(gone)) {
      if (!next->path().parent_path().filename().string().starts_with("shuffle-")) continue;
      deleted += deleted == 0 && fs::remove(next->path(), gone);
    }
    strikes_["shuffle files deleted"] += deleted;
  }

  std::mt19937_64 random_;
};

TEST_F(Soak, RandomJobsUnderRandomKills) {
  const int jobs = NumberFrom("MINISPARK_SOAK_JOBS", 25);
  const int first_seed = NumberFrom("MINISPARK_SOAK_SEED", 1);
  cluster_.Start(kWorkers, /*cores=*/2);
  for (int job = 0; job < jobs; ++job) ASSERT_NO_FATAL_FAILURE(RunJob(first_seed + job));
  WaitUntil("all workers are there",
            [this] { return cluster_.Status().at("workers").size() == kWorkers; });
  int total = 0;
  for (const auto& [kind, count] : strikes_) {
    absl::PrintF("%6d %s\n", count, kind);
    total += count;
  }
  EXPECT_GT(total, jobs / 2);
}

}  // namespace
}  // namespace minispark::test
