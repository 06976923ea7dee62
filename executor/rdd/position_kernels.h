// Operators that go by a row's place in its partition.
#pragma once

#include <cmath>

#include "common/error.h"
#include "common/serialization/hash.h"
#include "executor/rdd/batcher.h"

namespace minispark::internal {

// SplitMix64. Unlike the standard distributions, it gives the same numbers with every compiler.
class Random {
 public:
  explicit Random(uint64_t seed, uint64_t stream = 0) : state_(HashWord(HashWord(seed) + stream)) {}

  uint64_t Next() {
    uint64_t bits = state_ += 0x9E3779B97F4A7C15;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
    return bits ^ bits >> 31;
  }
  // In [0, 1).
  double Unit() { return static_cast<double>(Next() >> 11) * 0x1p-53; }
  uint64_t Below(uint64_t limit) { return static_cast<__uint128_t>(Next()) * limit >> 64; }

 private:
  uint64_t state_;
};

// Without replacement, a row is kept if its draw from [0, 1) falls into [low, high). With it, a row
// comes `high` times on average.
struct SampleSpec {
  double low = 0;
  double high = 0;
  uint64_t seed = 0;
  bool with_replacement = false;
};

template <class T>
class SampleKernel : public Source<T> {
 public:
  explicit SampleKernel(KernelArgs& args)
      : Source<T>(args), parent_(args.Parent<Source<T>>()), spec_(args.Next<SampleSpec>()) {}

  void Compute(TaskContext& task, int partition, Sink<T>& sink) const override {
    Random random(spec_.seed, partition);
    // Copies arrive as in a Poisson process, in which each row lasts for `high`.
    const auto gap = [&] { return -std::log(1 - random.Unit()); };
    double until_copy = spec_.with_replacement ? gap() : 0;
    Batcher<T> out(task, sink);
    parent_.ForEachBatch(task, partition, [&](std::span<const T> rows) {
      for (const T& row : rows) {
        if (spec_.with_replacement) {
          for (until_copy -= spec_.high; until_copy < 0; until_copy += gap()) out.Add(row);
        } else if (const double draw = random.Unit(); draw >= spec_.low && draw < spec_.high) {
          out.Add(row);
        }
      }
      out.Flush();
    });
  }

 private:
  const Source<T>& parent_;
  const SampleSpec spec_;
};

// The payload is the index of each partition's first row and, if they were counted, the total.
template <class T>
class IndexKernel : public Source<std::pair<T, int64_t>> {
 public:
  explicit IndexKernel(KernelArgs& args)
      : Source<std::pair<T, int64_t>>(args),
        parent_(args.Parent<Source<T>>()),
        starts_(args.Next<std::vector<int64_t>>()) {}

  void Compute(TaskContext& task, int partition, Sink<std::pair<T, int64_t>>& sink) const override {
    int64_t index = starts_[partition];
    Batcher<std::pair<T, int64_t>> out(task, sink);
    parent_.ForEachBatch(task, partition, [&](std::span<const T> rows) {
      for (const T& row : rows) out.Add(row, index++);
      out.Flush();
    });
    if (partition + 1 < starts_.size() && index != starts_[partition + 1]) {
      throw PermanentError(
          "The input of ZipWithIndex has another size than when it was counted, so indexes would "
          "repeat or be skipped. Checkpoint an RDD whose rows are random before you use it.");
    }
  }

 private:
  const Source<T>& parent_;
  const std::vector<int64_t> starts_;
};

// The payload has for each partition the places of the rows to give, rising and perhaps repeated.
template <class T>
class PickKernel : public Source<T> {
 public:
  explicit PickKernel(KernelArgs& args)
      : Source<T>(args),
        parent_(args.Parent<Source<T>>()),
        places_(args.Next<std::vector<std::vector<int64_t>>>()) {}

  void Compute(TaskContext& task, int partition, Sink<T>& sink) const override {
    std::span<const int64_t> places = places_[partition];
    if (places.empty()) return;
    int64_t first = 0;
    Batcher<T> out(task, sink);
    parent_.ForEachBatch(task, partition, [&](std::span<const T> rows) {
      for (; !places.empty() && places[0] < first + std::ssize(rows); places = places.subspan(1)) {
        out.Add(rows[places[0] - first]);
      }
      first += std::ssize(rows);
      out.Flush();
    });
  }

 private:
  const Source<T>& parent_;
  const std::vector<std::vector<int64_t>> places_;
};

}  // namespace minispark::internal
