// The RDD workloads as plain two-thread programs with no framework, shuffle files or recovery:
// the practical floor, and the source of the right answers. bench_floor JOB DATA OUT
#include <absl/container/flat_hash_map.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <stdexcept>
#include <string>
#include <string_view>
#include <thread>
#include <utility>
#include <vector>

using std::string, std::string_view, std::vector;

template <class F>
void Both(F f) {
  std::jthread other(f, 1);
  f(0);
}

template <class F>
void Lines(const string& dir, int thread, F f) {
  for (int i = thread * 4; i < thread * 4 + 4; ++i) {
    string path = dir + "/in-" + std::to_string(i) + ".txt";
    size_t size = std::filesystem::file_size(path);
    auto* p = static_cast<const char*>(mmap(nullptr, size, PROT_READ, MAP_PRIVATE | MAP_POPULATE,
                                            open(path.c_str(), O_RDONLY), 0));
    for (const char *end = p + size, *q; p < end; p = q + 1) {
      q = static_cast<const char*>(memchr(p, '\n', end - p));
      f(string_view(p, q));
    }
  }
}

struct Writer {
  explicit Writer(const string& path)
      : fd(open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0644)) {}
  ~Writer() { Flush(); }
  void Line(string_view s) {
    buffer += s, buffer += '\n';
    if (buffer.size() > 1 << 18) Flush();
  }
  void Flush() {
    if (write(fd, buffer.data(), buffer.size()) < 0) std::abort();
    buffer.clear();
  }
  int fd;
  string buffer;
};

// Counts words of up to 15 bytes as two integers, probing a prefetched batch at a time.
struct WordTable {
  struct Slot {
    uint64_t a, b, n;
  };
  static constexpr size_t kMask = (1 << 21) - 1;
  static size_t Hash(const Slot& s) {
    return ((s.a ^ s.b * 0x9E3779B97F4A7C15) * 0xD6E8FEB86659FD93) >> 43;
  }
  void Add(const Slot& s) {
    size_t i = Hash(s);
    while (slots[i].n && (slots[i].a != s.a || slots[i].b != s.b)) i = (i + 1) & kMask;
    slots[i] = {s.a, s.b, slots[i].n + s.n};
  }
  vector<Slot> slots = vector<Slot>(kMask + 1);
};

double WordCount(const string& data, const string& out) {
  WordTable tables[2];
  Both([&](int t) {
    vector<WordTable::Slot> batch;
    auto flush = [&] {
      for (auto& s : batch) tables[t].Add(s);
      batch.clear();
    };
    Lines(data + "/text", t, [&](string_view line) {
      for (const char *p = line.data(), *end = p + line.size(), *q; p < end; p = q + 1) {
        q = static_cast<const char*>(memchr(p, ' ', end - p));
        if (!q) q = end;
        __uint128_t key = 0;
        if ((reinterpret_cast<uintptr_t>(p) & 4095) <= 4080)
          memcpy(&key, p, 16);
        else
          memcpy(&key, p, q - p);
        key &= (__uint128_t{1} << 8 * (q - p)) - 1;
        batch.push_back({static_cast<uint64_t>(key), static_cast<uint64_t>(key >> 64), 1});
        __builtin_prefetch(&tables[t].slots[WordTable::Hash(batch.back())]);
      }
      if (batch.size() > 128) flush();
    });
    flush();
  });
  for (auto& s : tables[1].slots)
    if (s.n) tables[0].Add(s);
  auto& words = tables[0].slots;
  std::erase_if(words, [](auto& s) { return !s.n; });
  std::ranges::sort(words, std::greater{}, &WordTable::Slot::n);
  Writer w(out + "/part-0");
  for (auto& s : words)
    w.Line(string(reinterpret_cast<const char*>(&s.a)) + "\t" + std::to_string(s.n));
  return words[0].n;
}

double SortLines(const string& data, const string& out) {
  struct Ref {
    uint64_t prefix;
    const char* line;
  };
  vector<vector<Ref>> buckets[2] = {vector<vector<Ref>>(128), vector<vector<Ref>>(128)};
  Both([&](int t) {
    Lines(data + "/records", t, [&](string_view line) {
      uint64_t prefix;
      memcpy(&prefix, line.data(), 8);
      buckets[t][line[0]].push_back({__builtin_bswap64(prefix), line.begin()});
    });
  });
  Both([&](int t) {
    Writer w(out + "/part-" + std::to_string(t));
    for (int b = t * 80; b < (t ? 128 : 80); ++b) {
      auto& refs = buckets[0][b];
      refs.insert(refs.end(), buckets[1][b].begin(), buckets[1][b].end());
      std::ranges::sort(refs, [](Ref x, Ref y) {
        return x.prefix != y.prefix ? x.prefix < y.prefix : memcmp(x.line, y.line, 99) < 0;
      });
      for (size_t i = 0; i < refs.size(); ++i) {
        const char* ahead = refs[std::min(i + 16, refs.size() - 1)].line;
        __builtin_prefetch(ahead), __builtin_prefetch(ahead + 64);
        w.Line({refs[i].line, 99});
      }
    }
  });
  return 0;
}

double PageRank(const string& data) {
  const size_t n = 1'000'000;
  vector<std::array<uint32_t, 2>> edges[2];
  Both([&](int t) {
    Lines(data + "/edges", t, [&](string_view line) {
      auto& e = edges[t].emplace_back();
      std::from_chars(std::from_chars(line.begin(), line.end(), e[0]).ptr + 1, line.end(), e[1]);
    });
  });
  vector<double> degree(n), rank(n, 1), sums[2];
  for (auto& part : edges)
    for (auto& e : part) ++degree[e[0]];
  for (int i = 0; i < 10; ++i) {
    for (size_t p = 0; p < n; ++p) rank[p] /= degree[p];
    Both([&](int t) {
      sums[t].assign(n, 0);
      for (auto& e : edges[t]) sums[t][e[1]] += rank[e[0]];
    });
    for (size_t p = 0; p < n; ++p) rank[p] = 0.15 + 0.85 * (sums[0][p] + sums[1][p]);
  }
  return std::ranges::max(rank);
}

double KMeans(const string& data) {
  using Point = std::array<double, 8>;
  vector<Point> points[2];
  Both([&](int t) {
    points[t].reserve(2'500'000);
    Lines(data + "/points", t, [&](string_view line) {
      const char* p = line.begin();
      for (double& x : points[t].emplace_back()) p = std::from_chars(p, line.end(), x).ptr + 1;
    });
  });
  double centres[8][16], total = 0;
  for (int k = 0; k < 16; ++k)
    for (int d = 0; d < 8; ++d) centres[d][k] = points[0][k][d];
  for (int i = 0; i < 10; ++i) {
    alignas(64) double sums[2][16][16] = {};
    Both([&](int t) {
      for (const Point& p : points[t]) {
        double distance[16] = {};
        for (int d = 0; d < 8; ++d)
#pragma omp simd
          for (int k = 0; k < 16; ++k)
            distance[k] += (p[d] - centres[d][k]) * (p[d] - centres[d][k]);
        double* sum = sums[t][std::min_element(distance, distance + 16) - distance];
        for (int d = 0; d < 8; ++d) sum[d] += p[d];
        ++sum[8];
      }
    });
    for (int k = 0; k < 16; ++k)
      for (int d = 0; d < 8; ++d)
        centres[d][k] = (sums[0][k][d] + sums[1][k][d]) / (sums[0][k][8] + sums[1][k][8]);
  }
  for (auto& row : centres)
    for (double x : row) total += x;
  return total;
}

// Partitions both sides by key, then chains each key's values within a cache-sized partition.
double CoGroup(const string& data) {
  struct Row {
    char key[16];
    const char* value;
    int side, next;
  };
  vector<vector<Row>> parts[2] = {vector<vector<Row>>(256), vector<vector<Row>>(256)};
  Both([&](int t) {
    for (auto& part : parts[t]) part.reserve(42'000);
    for (int side : {0, 1})
      Lines(data + (side ? "/right" : "/left"), t, [&](string_view line) {
        string_view key = line.substr(0, line.find('\t'));
        Row row{{}, key.end() + 1, side, -1};
        key.copy(row.key, 15);
        parts[t][std::hash<string_view>{}(key) & 255].push_back(row);
      });
  });
  double totals[2] = {};
  Both([&](int t) {
    struct Group {
      int head[2] = {-1, -1}, size[2] = {};
    };
    absl::flat_hash_map<string_view, Group> groups;
    for (int p = t; p < 256; p += 2, groups.clear()) {
      int index = 0;
      groups.reserve(20'000);
      for (auto& source : parts)
        for (Row& row : source[p]) {
          Group& g = groups[string_view(row.key, 16)];
          row.next = std::exchange(g.head[row.side], index++), ++g.size[row.side];
        }
      for (auto& [key, g] : groups) totals[t] += g.size[0] * g.size[1];
    }
  });
  return totals[0] + totals[1];
}

int main(int argc, char** argv) {
  if (argc != 4) {
    std::fputs("usage: bench_floor JOB DATA OUT\n", stderr);
    return 2;
  }
  const string job = argv[1], data = argv[2], out = argv[3];
  std::filesystem::create_directories(out);
  auto start = std::chrono::steady_clock::now();
  double result = job == "word_count"   ? WordCount(data, out)
                  : job == "sort_lines" ? SortLines(data, out)
                  : job == "page_rank"  ? PageRank(data)
                  : job == "k_means"    ? KMeans(data)
                  : job == "cogroup"    ? CoGroup(data)
                                        : throw std::invalid_argument("No such job: " + job);
  std::printf("time %s %.3f %.6f\n", job.c_str(),
              std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count(),
              result);
}
