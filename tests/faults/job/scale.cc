// Scenarios that are large in one way or another. Those with a GATE end with the driver there, so
// that the test can look at the processes.

#include <linux/tcp.h>
#include <netinet/in.h>

#include <future>
#include <set>

#include "common/serialization/hash.h"
#include "tests/faults/job/steps.h"

namespace minispark::test {
namespace {

namespace fs = std::filesystem;

std::string LargeRecord() {
  std::string record(64 << 20, ' ');
  for (size_t at = 0; at < record.size(); at += 4096) std::memcpy(&record[at], &at, sizeof at);
  return record;
}

uint64_t ChecksumOf(const std::string& record) { return Checksum(record); }

uint64_t ChecksumAfter(Context& sc, const std::string& way) {
  const Numbers one = sc.Range(0, 1, 1, 1);
  const auto made = one.Map([](int64_t) { return LargeRecord(); });
  if (way == "shuffle") return made.Repartition(1).Map(ChecksumOf).First();
  if (way == "sort") return made.SortBy(ChecksumOf).Map(ChecksumOf).First();
  if (way == "collect") return Checksum(made.Collect().at(0));
  if (way == "closure") {
    const auto checksum = [](const std::string& record, int64_t) { return Checksum(record); };
    return one.Map(Bind(checksum, LargeRecord())).First();
  }
  const auto shared = sc.Broadcast(LargeRecord());
  return one.Map([shared](int64_t) { return Checksum(*shared); }).First();
}

// large_record WAY: sends 64 MiB through a "shuffle", "sort", "collect", "closure" or "broadcast".
void SendLargeRecord(Context& sc, Args args) {
  std::puts(ChecksumAfter(sc, args[1]) == Checksum(LargeRecord()) ? "intact" : "damaged");
}

// As "socket:[INODE]", by descriptor.
std::map<int, std::string> OpenSockets() {
  std::map<int, std::string> sockets;
  for (const auto& entry : fs::directory_iterator("/proc/self/fd")) {
    std::error_code closed_meanwhile;
    const std::string target = fs::read_symlink(entry, closed_meanwhile);
    if (target.starts_with("socket:")) sockets[std::stoi(entry.path().filename())] = target;
  }
  return sockets;
}

int64_t BytesSent() {
  int64_t bytes = 0;
  for (const auto& [fd, name] : OpenSockets()) {
    tcp_info info = {};
    socklen_t size = sizeof info;
    if (getsockopt(fd, IPPROTO_TCP, TCP_INFO, &info, &size) == 0) bytes += info.tcpi_bytes_acked;
  }
  return bytes;
}

struct UnionRule {
  using Names = std::set<std::string>;
  static void Add(Names& all, const std::string& name) { all.insert(name); }
  static void Merge(Names& all, const Names& part) { all.insert(part.begin(), part.end()); }
};

// wide_shuffle GATE ROWS MAPS REDUCERS: prints the census, the bytes that the driver sent for the
// job, and how many different sockets the reducers' executors had while they read.
void WideShuffle(Context& sc, Args args) {
  const auto sockets = sc.Accumulator<UnionRule::Names, UnionRule>();
  const auto note_sockets = [sockets, noted = false](int64_t i) mutable {
    if (std::exchange(noted, true)) return i;
    for (const auto& [fd, name] : OpenSockets()) sockets.Add(name);
    return i;
  };
  const Numbers shuffled =
      ShuffledBy(sc.Range(0, args.Int(2), 1, args.Int(3)), Itself, args.Int(4));
  AwaitAllSlots(sc, args[1]);
  const int64_t sent_before = BytesSent();
  PrintCensus(shuffled.Map(note_sockets).Collect());
  absl::PrintF("%d %d\n", BytesSent() - sent_before, sockets.Value().size());
  Gate(args[1]).Arrive(kDriver);
}

// funnel GATE: one reducer reads 256 MiB. Prints its rows.
void Funnel(Context& sc, Args args) {
  const auto rows = sc.Range(0, 4096, 1, 8).Map([](int64_t) { return std::string(64 << 10, 'x'); });
  absl::PrintF("%d\n", rows.Repartition(1).Count());
  Gate(args[1]).Arrive(kDriver);
}

// crowded GATE: fills the cache with 64 MiB. Then two jobs each have a task that joins 32 MiB with
// as much, aggregates the result and sorts it, and these two meet halfway. Prints the census of
// each and of the cache.
void Crowded(Context& sc, Args args) {
  constexpr int64_t kRows = 32'768;
  const Numbers cached = HeavyRows(sc, 2 * kRows, 32).Cache().Keys();
  cached.Count();
  cached.Count();
  const auto run = [&](int party) {
    const auto meet = [party](const std::string& place, const std::pair<Ballast, Ballast>& both) {
      if (both.first[0] == kRows / 2) Meet(place, party, 2);
      return both.second;
    };
    return HeavyRows(sc, kRows, 1)
        .Join(HeavyRows(sc, kRows, 1), 1)
        .MapValues(Bind(meet, args[1]))
        .ReduceByKey([](Ballast& a, const Ballast& b) { a[0] += b[0]; }, 1)
        .SortByKey(kDescending)
        .Map([](const HeavyRow& row) { return row.second[0]; })
        .Collect();
  };
  auto other = std::async(std::launch::async, run, 1);
  for (const std::vector<int64_t>& sorted : {run(0), other.get()}) {
    if (std::ranges::is_sorted(sorted, std::greater())) PrintCensus(sorted);
  }
  PrintCensus(cached.Collect());
  Gate(args[1]).Arrive(kDriver);
}

// too_large GATE WHAT: tries to collect 512 MiB from "many" tasks or from "one", or to "broadcast"
// 16 MiB. Prints the error, and the result of a later job.
void TooLarge(Context& sc, Args args) {
  try {
    if (args[2] == "broadcast") {
      sc.Broadcast(std::string(16 << 20, 'x'));
    } else {
      HeavyRows(sc, 512 << 10, args[2] == "one" ? 1 : 512).Collect();
    }
  } catch (const Error& error) {
    std::puts(error.what());
  }
  absl::PrintF("%d\n", sc.Range(100).Sum());
  Gate(args[1]).Arrive(kDriver);
}

const bool kAdded = AddScenarios({{"crowded", Crowded},
                                  {"funnel", Funnel},
                                  {"large_record", SendLargeRecord},
                                  {"too_large", TooLarge},
                                  {"wide_shuffle", WideShuffle}});

}  // namespace
}  // namespace minispark::test
