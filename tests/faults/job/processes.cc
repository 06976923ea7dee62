// Scenarios for faults of processes and of the network.

#include <sys/resource.h>
#include <unistd.h>

#include <csignal>

#include "executor/kernel.h"
#include "tests/cluster/harness/gate.h"
#include "tests/cluster/job/scenarios.h"

namespace minispark::test {
namespace {

using Numbers = std::vector<int64_t>;

// Shuffles 0 to `count` - 1 from six tasks to two, and prints the number of rows and their sum.
// Every task first calls `visit(folder)`.
template <class Visit>
void ShuffleAndSum(Context& sc, const std::string& folder, Visit visit, int64_t count = 600) {
  const auto pass = Bind(
      [visit](const std::string& bound, Rows<int64_t>& rows) {
        visit(bound);
        // Long enough that the scheduler does not queue such tasks ahead.
        std::this_thread::sleep_for(std::chrono::milliseconds(5));
        return Numbers(rows.begin(), rows.end());
      },
      folder);
  const auto shuffled =
      sc.Range(0, count, 1, 6).MapPartitions(pass).Repartition(2).MapPartitions(pass);
  const auto [rows, sum] =
      shuffled.Map([](int64_t i) { return std::pair(int64_t{1}, i); }).Reduce([](auto a, auto b) {
        return std::pair(a.first + b.first, a.second + b.second);
      });
  absl::PrintF("%d %d\n", rows, sum);
}

// held GATE STAGE PARTITION [COUNT]: the first attempt at that task stops at the gate, before it
// reads its input.
void Held(Context& sc, Args args) {
  const auto hold = [stage = args.Int(2), partition = args.Int(3)](const std::string& gate) {
    const TaskInfo& task = CurrentTask();
    if (task.stage == stage && task.partition == partition && task.attempt == 0) {
      Gate(gate).Arrive(task.executor);
    }
  };
  ShuffleAndSum(sc, args[1], hold, args.size() > 4 ? args.Int(4) : 600);
}

// reducers_held GATES [COUNT]: the first attempt at reducer R stops at GATES/R.
void ReducersHeld(Context& sc, Args args) {
  const auto hold = [](const std::string& gates) {
    const TaskInfo& task = CurrentTask();
    if (task.stage == 0 || task.attempt > 0) return;
    Gate(absl::StrFormat("%s/%d", gates, task.partition)).Arrive(task.executor);
  };
  ShuffleAndSum(sc, args[1], hold, args.size() > 2 ? args.Int(2) : 600);
}

// driver_held GATE: the driver stops at the gate, with its executors ready.
void DriverHeld(Context& sc, Args args) {
  Gate(args[1]).Arrive(getpid());
  ShuffleAndSum(sc, "", [](const std::string&) {});
}

// reread GATES: sums a shuffle and a sort of two million rows, before and after the driver stops at
// GATES/driver. The first task stops at GATES/task.
void Reread(Context& sc, Args args) {
  const auto hold = [](const std::string& gate, int64_t i) {
    if (i == 0) Gate(gate).Arrive(CurrentTask().executor);
    return i;
  };
  const auto shuffled =
      sc.Range(0, 2'000'000, 1, 4).Map(Bind(hold, args[1] + "/task")).Repartition(2);
  const auto sorted = shuffled.SortBy([](int64_t i) { return -i; });
  const int64_t first = shuffled.Sum();
  const int64_t second = sorted.Sum();
  Gate(args[1] + "/driver").Arrive(kDriver);
  absl::PrintF("%d %d %d %d\n", first, second, shuffled.Sum(), sorted.Sum());
}

// spin MILLISECONDS: each reducer computes for that long.
void Spin(Context& sc, Args args) {
  ShuffleAndSum(sc, "", [length = args.Int(1)](const std::string&) {
    const auto end = std::chrono::steady_clock::now() + std::chrono::milliseconds(length);
    while (CurrentTask().stage == 1 && std::chrono::steady_clock::now() < end) {
    }
  });
}

// late_failure GATES: as `reducers_held`, but reducer 0 keeps a failed read to itself at
// GATES/late.
void LateFailure(Context& sc, Args args) {
  const auto read = [](const std::string& gates, Rows<int64_t>& rows) {
    const TaskInfo& task = CurrentTask();
    if (task.attempt == 0)
      Gate(absl::StrFormat("%s/%d", gates, task.partition)).Arrive(task.executor);
    try {
      return Numbers(rows.begin(), rows.end());
    } catch (...) {
      if (task.partition == 0) Gate(gates + "/late").Arrive(task.executor);
      throw;
    }
  };
  absl::PrintF("%d\n",
               sc.Range(0, 600, 1, 6).Repartition(2).MapPartitions(Bind(read, args[1])).Sum());
}

// descendants GATE: the first attempt at task 0 starts a child, and a daemon that leaves its
// session and its parent. It lists their ids in GATE/pids, and stops at the gate.
void Descendants(Context& sc, Args args) {
  ShuffleAndSum(sc, args[1], [](const std::string& gate) {
    const TaskInfo& task = CurrentTask();
    if (task.stage != 0 || task.partition != 0 || task.attempt != 0) return;
    const std::string script = absl::StrFormat(
        "mkdir -p %1$s; sleep 600 & echo $! >%1$s/pids; "
        "setsid sh -c 'sleep 600 & echo $!' >>%1$s/pids",
        gate);
    // NOLINTNEXTLINE(bugprone-command-processor): a user's task that uses the shell is the point.
    if (std::system(script.c_str()) != 0) throw Error("The shell failed.");
    Gate(gate).Arrive(task.executor);
  });
}

// build GATE: prints the last byte of the binary that each of two tasks runs in. The first attempt
// at task 0 stops at the gate.
void Build(Context& sc, Args args) {
  const auto last_byte = [](const std::string& gate, int64_t i) {
    if (i == 0 && CurrentTask().attempt == 0) Gate(gate).Arrive(CurrentTask().executor);
    return Contents("/proc/self/exe").back();
  };
  for (const char mark : sc.Range(0, 2, 1, 2).Map(Bind(last_byte, args[1])).Collect()) {
    absl::PrintF("%c", mark);
  }
}

// poison HOW: task 2 of eight brings its process down every time. The others take a moment, so
// that they are its neighbours.
void Poison(Context& sc, Args args) {
  const auto poison = [](const std::string& how, int64_t i) {
    std::this_thread::sleep_for(std::chrono::milliseconds(i == 2 ? 0 : 20));
    if (i != 2) return i;
    const rlimit no_core_file = {};
    setrlimit(RLIMIT_CORE, &no_core_file);
    if (how == "segfault") raise(SIGSEGV);
    if (how == "abort") std::abort();
    if (how == "exit") std::exit(0);
    for (std::vector<std::string> hoard;;) hoard.emplace_back(1 << 20, 'x');
  };
  sc.Range(0, 8, 1, 8).Map(Bind(poison, args[1])).Count();
}

// bad_host VARIABLE GATE: prints the sum of 0 to 49 before and after the driver stops at the gate.
// Its fifty tasks throw wherever that variable is set, or crash if it is "crash". Each such
// executor makes a folder in GATE/broken, and all tasks wait at GATE/start.
void BadHost(Context& sc, Args args) {
  const auto work = [](const std::string& variable, const std::string& gates, int64_t i) {
    const char* fault = std::getenv(variable.c_str());
    const int executor = CurrentTask().executor;
    if (fault != nullptr)
      std::filesystem::create_directories(absl::StrFormat("%s/broken/%d", gates, executor));
    Gate(gates + "/start").Arrive(executor);
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
    if (fault != nullptr && std::string_view(fault) == "crash") _exit(9);
    if (fault != nullptr) throw std::runtime_error("this host is broken");
    return i;
  };
  const auto rows = sc.Range(0, 50, 1, 50).Map(Bind(work, args[1], args[2]));
  absl::PrintF("%d\n", rows.Sum());
  Gate(args[2]).Arrive(kDriver);
  absl::PrintF("%d\n", rows.Sum());
}

// Can be made only in a driver, so no executor can decode one.
struct DriverOnly {
  static inline bool allowed = false;

  DriverOnly() {
    if (!allowed) throw std::runtime_error("this value cannot be decoded here");
  }

  int64_t number = 1;
};

}  // namespace
}  // namespace minispark::test

template <>
struct minispark::Fields<minispark::test::DriverOnly> {
  static auto Of(auto& value) { return std::tie(value.number); }
};

namespace minispark::test {
namespace {

void Undecodable(Context& sc, Args /*args*/) {
  DriverOnly::allowed = true;
  const auto add = [](const DriverOnly& value, int64_t i) { return i + value.number; };
  sc.Range(0, 2, 1, 2).Map(Bind(add, DriverOnly())).Sum();
}

void Oversized(Context& sc, Args /*args*/) {
  const auto pick = [](const std::string& text, int64_t i) { return text[i]; };
  sc.Range(0, 2, 1, 2).Map(Bind(pick, std::string(1 << 30, 'x'))).Count();
}

// Uses each RPC of an application: two executors share a broadcast of one piece, and a shuffle.
void EveryCall(Context& sc, Args /*args*/) {
  const auto ones = sc.Broadcast(std::vector<int64_t>(100'000, 1));
  const auto numbers = sc.Range(0, 600, 1, 6);
  const auto readers =
      numbers.Map([ones](int64_t i) { return ones->at(i) * CurrentTask().executor; });
  while (readers.Distinct().Count() < 2) {
  }
  absl::PrintF("%d\n", numbers.Repartition(2).Sum());
}

void CountKernels(Context& /*sc*/, Args /*args*/) { absl::PrintF("%d", internal::KernelCount()); }

const bool kAdded = AddScenarios({{"bad_host", BadHost},
                                  {"build", Build},
                                  {"count_kernels", CountKernels},
                                  {"descendants", Descendants},
                                  {"driver_held", DriverHeld},
                                  {"every_call", EveryCall},
                                  {"held", Held},
                                  {"late_failure", LateFailure},
                                  {"oversized", Oversized},
                                  {"poison", Poison},
                                  {"reducers_held", ReducersHeld},
                                  {"reread", Reread},
                                  {"spin", Spin},
                                  {"undecodable", Undecodable}});

}  // namespace
}  // namespace minispark::test
