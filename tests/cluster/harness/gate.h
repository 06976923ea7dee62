// Holds a task at a known point, so that a test can strike there rather than after a sleep.
#pragma once

#include <chrono>
#include <filesystem>
#include <string>
#include <thread>

#include "common/file.h"
#include "common/status.h"
#include "tests/cluster/harness/process.h"

namespace minispark::test {

// The task and the test each make one, on the same folder.
class Gate {
 public:
  explicit Gate(const std::string& folder)
      : arrived_(folder + "/arrived"), opened_(folder + "/opened") {
    std::filesystem::create_directories(folder);
  }

  // In the task: blocks until the gate is opened.
  void Arrive(int executor) const {
    ThrowIfError(WriteFileAtomically(arrived_, std::to_string(executor)));
    while (!std::filesystem::exists(opened_)) {
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
    }
  }

  // In the test: gives the executor of the task that has arrived.
  int AwaitArrival() const {
    WaitUntil("a task is at the gate", [this] { return std::filesystem::exists(arrived_); });
    return std::stoi(Contents(arrived_));
  }
  void Open() const { ThrowIfError(WriteFileAtomically(opened_, "")); }

 private:
  const std::string arrived_;
  const std::string opened_;
};

}  // namespace minispark::test
