#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>
#include <unistd.h>

#include <iostream>
#include <latch>
#include <thread>

#include "tests/cluster/harness/gate.h"
#include "tests/cluster/job/scenarios.h"

namespace minispark::test {
namespace {

const std::shared_ptr<spdlog::logger> kOwnLogger = spdlog::stderr_color_mt("own");

// chorus: four tasks, which must share a process, say their number in many ways at the same time.
void Chorus(Context& sc, Args /*args*/) {
  sc.Parallelize(std::vector{0, 1, 2, 3}, 4).Foreach([](int task) {
    static std::latch all_running(4);
    all_running.arrive_and_wait();
    for (int round = 0; round < 200; ++round) {
      std::printf("voice %d", task);
      std::putchar(' ');
      std::puts("stdio");
      std::cout << "voice " << task << ' ' << "cout" << '\n';
      std::cerr << "voice " << task << " cerr\n";
      fmt::print("voice {} fmt\n", task);
      spdlog::warn("voice {} spdlog", task);
      kOwnLogger->info("voice {} logger", task);
    }
    std::thread([task] { std::cout << "a thread of " << task; }).join();
  });
}

// count_aloud GATE N...: for each N, one task prints that many numbered lines, and then stops at
// the gate GATE/0, GATE/1 and so on.
void CountAloud(Context& sc, Args args) {
  std::vector<int64_t> counts;
  for (size_t i = 2; i < args.size(); ++i) counts.push_back(args.Int(i));
  const auto count = [](const std::string& gate, const std::vector<int64_t>& rounds) {
    int line = 0;
    for (size_t round = 0; round < rounds.size(); ++round) {
      for (int i = 0; i < rounds[round]; ++i) std::printf("number %d\n", line++);
      Gate(gate + "/" + std::to_string(round)).Arrive(CurrentTask().executor);
    }
  };
  sc.Parallelize(std::vector(1, counts), 1).Foreach(Bind(count, args[1]));
}

// write_raw GATE: a task writes 64 KiB past all streams, stops at the gate, and writes a last line.
void WriteRaw(Context& sc, Args args) {
  const auto say = [](const std::string& gate, int) {
    dprintf(STDOUT_FILENO, "%s\n", std::string(64 << 10, 'x').c_str());
    Gate(gate).Arrive(CurrentTask().executor);
    dprintf(STDERR_FILENO, "the last raw line\n");
  };
  sc.Parallelize(std::vector{0}, 1).Foreach(Bind(say, args[1]));
}

// slow_stage GATE: amid a line of the driver's, a stage of four tasks stops at the gate in its
// last. That then prints 30 lines.
void SlowStage(Context& sc, Args args) {
  std::printf("before, ");
  std::fflush(stdout);
  const auto pass = [](const std::string& gate, int task) {
    if (task < 3) return;
    Gate(gate).Arrive(CurrentTask().executor);
    for (int i = 0; i < 30; ++i) std::printf("%d\n", i);
  };
  sc.Parallelize(std::vector{0, 1, 2, 3}, 4).Foreach(Bind(pass, args[1]));
  std::printf("after\n");
}

const bool kAdded = AddScenarios({{"chorus", Chorus},
                                  {"count_aloud", CountAloud},
                                  {"slow_stage", SlowStage},
                                  {"write_raw", WriteRaw}});

}  // namespace
}  // namespace minispark::test
