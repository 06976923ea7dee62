#pragma once

#include "common/rpc/address.h"
#include "common/rpc/credentials.h"
#include "tests/cluster/harness/cluster.h"
#include "tests/cluster/harness/gate.h"

namespace minispark::test {

// What the scenario "held" and its kin print.
inline constexpr const char* kHeldAnswer = "600 179700\n";

// The fixture of every row of the fault matrix, under the row's id: `using P1 = FaultTest;`.
// A test starts the cluster itself. Afterwards that must still run a job, and leave nothing behind.
// CI leaves out the tests whose names begin with "Slow".
class FaultTest : public testing::Test {
 protected:
  void TearDown() override;

  // Submits one of the scenarios. `settings` are KEY=VALUE.
  Process Submit(const Command& scenario, const Lines& settings = {}) const;

  // The states of each partition's attempts at a stage of the last application.
  std::map<int, Lines> Attempts(int stage) const;
  std::string Logs() const { return cluster_.Output({"logs", "last"}); }
  void AwaitLog(const std::string& text) const;

  // For a test that speaks to the cluster itself.
  rpc::Credentials Secrets() const;
  rpc::Address MasterAddress() const;

  const TempDir dir_;
  const TempDir gates_;
  const Gate gate_{gates_.path()};
  const Cluster cluster_;
};

}  // namespace minispark::test
