#include "tests/faults/fault_test.h"

namespace minispark::test {

void FaultTest::TearDown() {
  const std::string master = cluster_.Status().at("master");
  EXPECT_THAT(cluster_.Run({"submit", "--master", master, kScenarios, "share"}), Prints("48\n"));
  cluster_.AwaitIdle();
}

Process FaultTest::Submit(const Command& scenario, const Lines& settings) const {
  Command command = {"submit"};
  for (const std::string& setting : settings) command.insert(command.end(), {"--conf", setting});
  command.emplace_back(kScenarios);
  command.insert(command.end(), scenario.begin(), scenario.end());
  return cluster_.Launch(command);
}

void FaultTest::AwaitLog(const std::string& text) const {
  WaitUntil("the log says: " + text,
            [&] { return cluster_.Run({"logs", "last"}).out.find(text) != std::string::npos; });
}

rpc::Credentials FaultTest::Secrets() const {
  std::string token = Contents(cluster_.state_dir() + "/secrets/token");
  token.pop_back();
  return {.token = token};
}

rpc::Address FaultTest::MasterAddress() const {
  return ValueOrThrow(rpc::Address::FromMasterUrl(cluster_.Status().at("master")));
}

std::map<int, Lines> FaultTest::Attempts(int stage) const {
  std::map<int, Lines> states;
  for (const Json& task : cluster_.Tasks(stage)) {
    states[task.at("task").get<int>()].push_back(task.at("state"));
  }
  return states;
}

}  // namespace minispark::test
