// Histograms, count-min sketches and bitmaps. All give what Spark gives for the same rows in the
// same order.
#include <algorithm>
#include <cmath>

#include "executor/sql/aggregates/summaries.h"
#include "executor/sql/functions/cast.h"
#include "executor/sql/functions/murmur.h"

namespace minispark::sql {
namespace {

// The sequence of java.util.Random.
class JavaRandom {
 public:
  explicit JavaRandom(int64_t seed) : state_(seed ^ kFactor) {}

  int64_t Bits(int count) {
    state_ = (state_ * kFactor + 11) & ((uint64_t{1} << 48) - 1);
    return static_cast<int64_t>(state_ >> (48 - count));
  }

  double Uniform() {
    const int64_t high = Bits(26);
    return static_cast<double>(high << 27 | Bits(27)) * 0x1p-53;
  }

 private:
  static constexpr uint64_t kFactor = 0x5DEECE66D;

  uint64_t state_;
};

// The streaming histogram of Ben-Haim and Tom-Tov, over the values as they are stored.
class Histogram {
 public:
  struct Bin {
    double center;
    double count;
  };
  struct State {
    std::vector<Bin> bins;
    // It breaks ties.
    JavaRandom random{31183};
  };

  explicit Histogram(const AggregateCall& call)
      : most_bins_(static_cast<size_t>(call.args[1]->value.integer())) {}

  void Add(State& state, const Vector& values, int row) const {
    const double value = VisitLayout(values.type().layout(), [&]<class T>(T) {
      if constexpr (std::is_class_v<T>) {
        return 0.0;
      } else {
        return static_cast<double>(values.data<T>()[row]);
      }
    });
    const auto place = std::ranges::lower_bound(state.bins, value, SqlLess<double>, &Bin::center);
    if (place != state.bins.end() && SqlEqual(place->center, value)) {
      ++place->count;
      return;
    }
    state.bins.insert(place, {value, 1});
    Trim(state);
  }

  static void Write(const State& state, ByteWriter& out) {
    for (const Bin& bin : state.bins) out.Put(bin);
  }

  void Merge(State& state, std::string_view bytes) const {
    for (ByteReader in(bytes); !in.empty();) state.bins.push_back(in.Get<Bin>());
    std::ranges::stable_sort(state.bins, SqlLess<double>, &Bin::center);
    Trim(state);
  }

  static void Finish(const State& state, VectorBuilder& out) {
    if (state.bins.empty()) return out.AppendNull();
    VectorBuilder& pairs = out.child(0);
    const Type type = pairs.child(0).type();
    for (const auto& [center, count] : state.bins) {
      pairs.child(0).Append(type.is_floating() ? Value::Real(center)
                            : type.is(TypeId::kDecimal)
                                ? Value::Integer(static_cast<Int128>(std::round(center)))
                                : Value::Integer(Saturate<int64_t>(center)));
      pairs.child(1).AppendElement(count);
      pairs.EndNested();
    }
    out.EndNested();
  }

  static int64_t HeldBy(const State& state) { return BytesOf(state.bins); }

 private:
  void Trim(State& state) const {
    std::vector<Bin>& bins = state.bins;
    const auto gap_after = [&](size_t bin) { return bins[bin + 1].center - bins[bin].center; };
    while (bins.size() > most_bins_) {
      size_t nearest = 0;
      for (size_t bin = 1, ties = 1; bin + 1 < bins.size(); ++bin) {
        if (gap_after(bin) < gap_after(nearest)) {
          nearest = bin;
          ties = 1;
        } else if (gap_after(bin) == gap_after(nearest) &&
                   state.random.Uniform() <= 1.0 / static_cast<double>(++ties)) {
          nearest = bin;
        }
      }
      const Bin left = bins[nearest];
      const Bin right = bins[nearest + 1];
      const double count = left.count + right.count;
      bins[nearest] = {left.center * (left.count / count) + right.center / count * right.count,
                       count};
      bins.erase(bins.begin() + static_cast<ptrdiff_t>(nearest) + 1);
    }
  }

  const size_t most_bins_;
};

// The arguments are the value, the table's depth and width, and the seed.
class CountMin {
 public:
  // Empty, or the number of values and then the table by rows.
  using State = std::vector<int64_t>;

  explicit CountMin(const AggregateCall& call)
      : factors_(static_cast<size_t>(call.args[1]->value.integer())),
        width_(static_cast<int32_t>(call.args[2]->value.integer())) {
    JavaRandom random(static_cast<int32_t>(call.args[3]->value.integer()));
    for (int64_t& factor : factors_) factor = random.Bits(31) % INT32_MAX;
  }

  void Add(State& state, const Vector& values, int row) const {
    state.resize(size());
    ++state[0];
    const bool is_text = values.type().layout() == Layout::kText;
    const uint32_t first = is_text ? Murmur3(values.data<Text>()[row].view(), 0) : 0;
    const uint32_t step = is_text ? Murmur3(values.data<Text>()[row].view(), first) : 0;
    for (uint32_t line = 0; line < factors_.size(); ++line) {
      uint32_t hash = first + line * step;
      if (!is_text) {
        const uint64_t product = factors_[line] * values.data<uint64_t>()[row];
        hash = (product + (product >> 32)) & INT32_MAX;
      }
      ++state[1 + line * width_ + std::abs(static_cast<int32_t>(hash) % width_)];
    }
  }

  static void Write(const State& state, ByteWriter& out) {
    for (const int64_t count : state) out.PutVarint(count);
  }

  void Merge(State& state, std::string_view bytes) const {
    state.resize(size());
    ByteReader in(bytes);
    for (int64_t& count : state) count += static_cast<int64_t>(in.GetVarint());
  }

  // Version 1 of Spark's format, in which the highest byte comes first.
  void Finish(State state, VectorBuilder& out) const {
    state.resize(size());
    ByteWriter bytes;
    bytes.Put(__builtin_bswap32(1));
    bytes.Put(__builtin_bswap64(state[0]));
    bytes.Put(__builtin_bswap32(factors_.size()));
    bytes.Put(__builtin_bswap32(width_));
    for (const int64_t factor : factors_) bytes.Put(__builtin_bswap64(factor));
    for (const int64_t count : std::span(state).subspan(1)) bytes.Put(__builtin_bswap64(count));
    out.AppendText(bytes.view());
  }

  static int64_t HeldBy(const State& state) { return BytesOf(state); }

 private:
  size_t size() const { return 1 + factors_.size() * width_; }

  std::vector<int64_t> factors_;
  const int32_t width_;
};

class Bitmap : public PlainBytes {
 public:
  explicit Bitmap(const AggregateCall& call) : intersects_(call.function == "bitmap_and_agg") {}

  void Add(State& state, const Vector& values, int row) const {
    if (values.type().is(TypeId::kBinary)) return Merge(state, values.data<Text>()[row].view());
    const uint64_t bit = values.data<uint64_t>()[row];
    if (bit >= 8 * kBytes) {
      throw SqlError("INVALID_BITMAP_POSITION", "A bitmap has the positions 0 to 32767, and not " +
                                                    std::to_string(static_cast<int64_t>(bit)) +
                                                    ".");
    }
    state.resize(kBytes);
    state[bit / 8] |= static_cast<char>(1 << bit % 8);
  }

  void Merge(State& state, std::string_view bytes) const {
    state.resize(kBytes, Neutral());
    for (size_t i = 0; i < kBytes; ++i) {
      const char other = i < bytes.size() ? bytes[i] : '\0';
      state[i] = static_cast<char>(intersects_ ? state[i] & other : state[i] | other);
    }
  }

  void Finish(const State& state, VectorBuilder& out) const {
    out.AppendText(state.empty() ? std::string(kBytes, Neutral()) : state);
  }

 private:
  static constexpr size_t kBytes = 4096;

  char Neutral() const { return intersects_ ? '\xFF' : '\0'; }

  const bool intersects_;
};

}  // namespace

AggregatorPtr MakeHistogram(const AggregateCall& call) {
  return std::make_unique<Summaries<Histogram>>(call);
}

AggregatorPtr MakeCountMinSketch(const AggregateCall& call) {
  return std::make_unique<Summaries<CountMin>>(call);
}

AggregatorPtr MakeBitmap(const AggregateCall& call) {
  return std::make_unique<Summaries<Bitmap>>(call);
}

}  // namespace minispark::sql
