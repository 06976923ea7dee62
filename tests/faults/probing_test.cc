#include "tests/faults/probing_test.h"

#include <fstream>

#include "tests/support/sanitizer.h"

namespace minispark::test {

namespace fs = std::filesystem;

Process ProbingTest::LaunchAfter(const std::string& setup, const Command& arguments,
                                 Command wrapper) const {
  wrapper.insert(wrapper.end(), {"sh", "-c", setup + R"( && exec "$0" "$@")", kMinispark});
  wrapper.insert(wrapper.end(), arguments.begin(), arguments.end());
  return {wrapper, {{"MINISPARK_STATE_DIR", cluster_.state_dir()}}};
}

std::vector<Cluster::Pids> ProbingTest::Executors() const {
  std::vector<Cluster::Pids> all;
  const Json workers = cluster_.Status().at("workers");
  for (const Json& worker : workers) {
    for (const Json& each : worker.at("executors")) all.push_back(cluster_.PidsOf(each.at("id")));
  }
  if (all.empty()) throw Error("There is no executor.");
  return all;
}

Lines ProbingTest::ScratchFiles(const std::string& folder_prefix) const {
  // A folder that is removed meanwhile fails the pass.
  while (true) {
    Lines paths;
    std::error_code error;
    for (fs::recursive_directory_iterator entry(cluster_.work_dir()), end; entry != end;
         entry.increment(error)) {
      const std::string folder = entry->path().parent_path().filename();
      if (folder.starts_with(folder_prefix)) paths.push_back(entry->path());
    }
    if (!error) return paths;
  }
}

Json ProbingTest::TasksThat(const std::string& state) const {
  Json chosen = Json::array();
  for (const Json& task : AllTasks()) {
    if (task.at("state") == state) chosen.push_back(task);
  }
  return chosen;
}

std::set<int> ProbingTest::ExecutorsOf(int stage) const {
  std::set<int> executors;
  for (const Json& task : TasksThat("succeeded")) {
    if (task.at("stage") == stage) executors.insert(task.at("executor").get<int>());
  }
  return executors;
}

Outcome ProbingTest::InspectAtTheEnd(Process&& job, const std::function<void()>& inspect) const {
  gate_.AwaitArrival();
  inspect();
  gate_.Open();
  return job.Wait();
}

std::string StatusOf(pid_t process, const std::string& field) {
  std::ifstream status(absl::StrFormat("/proc/%d/status", process));
  for (std::string word; status >> word;) {
    if (word == field + ":" && status >> word) return word;
  }
  throw Error(absl::StrFormat("Process %d has no %s.", process, field));
}

int64_t PeakMebibytes(pid_t process) { return std::stoll(StatusOf(process, "VmHWM")) >> 10; }

testing::Matcher<int64_t> MemoryBelow(int64_t limit) {
  if (kIsSanitized) return testing::_;
  return testing::Lt(limit);
}

std::map<std::string, std::string> OpenFilesOf(pid_t process) {
  std::map<std::string, std::string> files;
  std::error_code ended;
  for (fs::directory_iterator entry(absl::StrFormat("/proc/%d/fd", process), ended), end;
       entry != end; entry.increment(ended)) {
    std::error_code closed;
    files[entry->path()] = fs::read_symlink(*entry, closed);
  }
  return files;
}

void ExpectNumbers(const std::string& folder, int64_t count, int64_t first) {
  const Lines lines = LinesOfParts(folder);
  ASSERT_EQ(lines.size(), count);
  std::vector<bool> seen(count);
  for (const std::string& line : lines) {
    const int64_t place = std::stoll(line) - first;
    ASSERT_TRUE(place >= 0 && place < count && !seen[place]) << line;
    seen[place] = true;
  }
}

}  // namespace minispark::test
