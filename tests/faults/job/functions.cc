// Scenarios of what users' functions throw, capture, count and use as keys.

#include <cmath>

#include "common/ids.h"
#include "tests/faults/job/steps.h"

namespace minispark::test {
namespace {

struct NotAnException {};

// throw_in_task WHAT: task 1 of four throws "once", "always", a "struct" or a "long" message that
// is not UTF-8. Prints the sum of 0 to 3.
void ThrowInTask(Context& sc, Args args) {
  const auto check = [](const std::string& what, int64_t i) {
    if (i != 1 || (what == "once" && CurrentTask().attempt > 0)) return i;
    if (what == "struct") throw NotAnException();
    throw std::out_of_range("no such row" + std::string(what == "long" ? 1 << 20 : 0, '\xFF'));
  };
  absl::PrintF("%d\n", sc.Range(0, 4, 1, 4).Map(Bind(check, args[1])).Sum());
}

// accumulate GATE STAGE SHUFFLE FAULT: stages 1 and 2 have six tasks, and count 600 rows on either
// side of a "repartition" or a "sort". Once the first attempt at the last task of STAGE has counted
// its rows, it does as FAULT says: "throw", or "stop" at the gate. The driver opens that after the
// action, and lets the task end before it prints the counts.
void Accumulate(Context& sc, Args args) {
  AwaitAllSlots(sc, args[1]);
  const auto counting = [&](Accumulator<int64_t> counter) {
    return Bind(
        [counter, stage = args.Int(2), throws = args[4] == "throw"](const std::string& gate,
                                                                    Rows<int64_t>& rows) {
          std::vector<int64_t> all(rows.begin(), rows.end());
          counter += std::ssize(all);
          const TaskInfo& task = CurrentTask();
          if (task.stage == stage && task.partition == 5 && task.attempt == 0) {
            if (throws) throw std::runtime_error("after counting");
            Gate(gate).Arrive(task.executor);
          }
          return all;
        },
        args[1]);
  };
  const auto before = sc.Accumulator();
  const auto after = sc.Accumulator();
  const Numbers counted = sc.Range(0, 600, 1, 6).MapPartitions(counting(before));
  const Numbers shuffled = args[3] == "sort" ? counted.SortBy(Itself) : counted.Repartition(6);
  const int64_t sum = shuffled.MapPartitions(counting(after)).Sum();
  if (sc.Conf("spark.speculation")) {
    Gate(args[1]).Open();
    AwaitAllSlots(sc, args[1] + "/again");
  }
  absl::PrintF("sum %d, counted %d and %d\n", sum, before.Value(), after.Value());
}

struct Padded {
  char tag;
  int64_t number;
  int16_t rest;
};

// Each gives one of three keys, spelled differently from call to call.
std::string TextKey(int64_t i) { return std::string(std::array{0, 15, 100}[i % 3], 'k'); }

Padded PaddedKey(int64_t i) {
  Padded key;
  std::memset(&key, static_cast<int>(RandomId()), sizeof key);
  key.tag = 't';
  key.number = i % 3;
  key.rest = 0;
  return key;
}

double FloatKey(int64_t i) {
  const double nan = std::bit_cast<double>(0x7FF8'0000'0000'0000 | RandomId() >> 16);
  return std::copysign(std::array{0.0, nan, 1.0}[i % 3], i % 3 < 2 && i % 2 == 0 ? -1 : 1);
}

std::pair<std::string, double> MixedKey(int64_t i) { return {TextKey(i), FloatKey(i)}; }

template <class Key>
void PrintGroupSizes(const Numbers& numbers, Key (*key_of)(int64_t)) {
  const auto keyed = numbers.KeyBy(key_of);
  const auto size_of = [](const auto& row) { return row.second.size(); };
  for (const size_t size : keyed.GroupByKey(64).Map(size_of).Collect()) absl::PrintF("%d ", size);
  std::puts("");
}

// awkward_keys GATE: groups 600 rows by each kind of key, and prints a line of the groups' sizes.
void AwkwardKeys(Context& sc, Args args) {
  AwaitAllSlots(sc, args[1]);
  const Numbers numbers = sc.Range(0, 600, 1, 4);
  PrintGroupSizes(numbers, TextKey);
  PrintGroupSizes(numbers, PaddedKey);
  PrintGroupSizes(numbers, FloatKey);
  PrintGroupSizes(numbers, MixedKey);
}

uint64_t CodeAddress(int64_t /*row*/) { return reinterpret_cast<uintptr_t>(&CodeAddress); }

// ship_values: prints whether a function lies elsewhere in the executor, which is called through a
// pointer, and what tasks make of a bound string, a bound view and a captured number.
void ShipValues(Context& sc, Args /*args*/) {
  const Numbers one = sc.Range(0, 1, 1, 1);
  std::puts(one.Map(CodeAddress).First() != CodeAddress(0) ? "moved" : "in place");
  const std::string text = "a text too long to lie within its string";
  const auto join = [length = size_t{6}](const std::string& whole, std::string_view view, int64_t) {
    return whole + "|" + std::string(view.substr(0, length));
  };
  std::puts(one.Map(Bind(join, text, std::string_view(text))).First().c_str());
}

// capture_address WHERE: a function holds, disguised as a number, the address of something on the
// driver's "heap" or "stack".
void CaptureAddress(Context& sc, Args args) {
  const int64_t on_stack = 1;
  const auto on_heap = std::make_unique<int64_t>(1);
  const auto address = reinterpret_cast<uintptr_t>(args[1] == "heap" ? on_heap.get() : &on_stack);
  sc.Range(1).Map([address](int64_t) { return *std::bit_cast<const int64_t*>(address); }).Sum();
}

const bool kAdded = AddScenarios({{"accumulate", Accumulate},
                                  {"awkward_keys", AwkwardKeys},
                                  {"capture_address", CaptureAddress},
                                  {"ship_values", ShipValues},
                                  {"throw_in_task", ThrowInTask}});

}  // namespace
}  // namespace minispark::test
