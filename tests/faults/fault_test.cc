#include "tests/faults/fault_test.h"

namespace minispark::test {

void FaultTest::TearDown() {
  const std::string master = cluster_.Query({"cluster", "status"}).at("master");
  EXPECT_THAT(cluster_.Run({"submit", "--master", master, kScenarios, "share"}), Prints("48\n"));
}

Process FaultTest::Submit(const Command& scenario, const Lines& settings) const {
  Command command = {"submit"};
  for (const std::string& setting : settings) command.insert(command.end(), {"--conf", setting});
  command.emplace_back(kScenarios);
  command.insert(command.end(), scenario.begin(), scenario.end());
  return cluster_.Launch(command);
}

std::map<int, Lines> FaultTest::Attempts(int stage) const {
  std::map<int, Lines> states;
  for (const Json& task : cluster_.Tasks(stage)) {
    states[task.at("task").get<int>()].push_back(task.at("state"));
  }
  return states;
}

}  // namespace minispark::test
