#include "executor/sql/aggregates/order_statistics.h"

#include <algorithm>
#include <cmath>

#include "common/columnar/builder.h"

namespace minispark::sql {
namespace {

// Between the values at the two ranks next to `rank`.
Value Interpolate(const Value& below, const Value& above, double rank, const Type& type) {
  if (below == above) return below;
  const auto number = [&](const Value& value) {
    return type.is_floating() ? value.real() : static_cast<double>(value.integer());
  };
  const double between =
      (std::ceil(rank) - rank) * number(below) + (rank - std::floor(rank)) * number(above);
  return type.is_floating() ? Value::Real(between) : Value::Integer(static_cast<Int128>(between));
}

// One group's values by their ranks, which count from 0.
class Ranking {
 public:
  virtual ~Ranking() = default;
  // Turns to that group, and gives how many ranks it has.
  virtual double Open(int row) = 0;
  virtual Value At(double rank) = 0;
};

// Orders a group only as far as the ranks that are asked for need.
template <class T>
class PlainRanking final : public Ranking {
 public:
  explicit PlainRanking(const Lists& lists) : lists_(lists), items_(lists.items().Flatten()) {}

  double Open(int row) override {
    values_.assign(items_.data<T>() + lists_.begin(row), items_.data<T>() + lists_.end(row));
    settled_.clear();
    return static_cast<double>(values_.size());
  }

  Value At(double rank) override {
    const auto place = values_.begin() + static_cast<ptrdiff_t>(rank);
    const auto above = std::ranges::lower_bound(settled_, place);
    if (above == settled_.end() || *above != place) {
      const auto begin = above == settled_.begin() ? values_.begin() : above[-1] + 1;
      const auto end = above == settled_.end() ? values_.end() : *above;
      const auto less = [](T a, T b) { return SqlLess(a, b); };
      if (place == begin) {
        std::iter_swap(place, std::min_element(begin, end, less));
      } else {
        std::nth_element(begin, place, end, less);
      }
      settled_.insert(above, place);
    }
    if constexpr (std::is_floating_point_v<T>) {
      return Value::Real(*place);
    } else {
      return Value::Integer(*place);
    }
  }

 private:
  const Lists& lists_;
  const Vector items_;
  std::vector<T> values_;
  // The places that have their final value, ascending.
  std::vector<typename std::vector<T>::iterator> settled_;
};

class WeightedRanking final : public Ranking {
 public:
  explicit WeightedRanking(const Lists& lists)
      : lists_(lists),
        values_(FieldOf(lists.items(), 0)),
        frequencies_(FieldOf(lists.items(), 1)),
        order_(lists.SortedItems(KeysOf(values_))) {}

  double Open(int row) override {
    items_ = Indexes(order_).subspan(lists_.begin(row), lists_.size(row));
    ends_.clear();
    double size = 0;
    for (const uint32_t item : items_) {
      const int64_t frequency = frequencies_.At<int64_t>(static_cast<int>(item));
      if (frequency < 0) {
        throw SqlError("NEGATIVE_VALUES_IN_FREQUENCY_EXPRESSION", "A percentile's frequency is " +
                                                                      std::to_string(frequency) +
                                                                      ". It must be at least 0.");
      }
      ends_.push_back(size += static_cast<double>(frequency));
    }
    return size;
  }

  Value At(double rank) override {
    const size_t place = std::ranges::upper_bound(ends_, rank) - ends_.begin();
    return values_.ValueAt(static_cast<int>(items_[std::min(place, items_.size() - 1)]));
  }

 private:
  const Lists& lists_;
  const Vector values_;
  const Vector frequencies_;
  const std::vector<uint32_t> order_;
  Indexes items_;
  // For each of the group's items, the rank after its last.
  std::vector<double> ends_;
};

std::unique_ptr<Ranking> RankingOf(const Lists& lists) {
  return VisitLayout(lists.items().type().layout(), [&]<class T>(T) -> std::unique_ptr<Ranking> {
    if constexpr (IntegerElement<T> || std::is_floating_point_v<T>) {
      return std::make_unique<PlainRanking<T>>(lists);
    } else {
      return std::make_unique<WeightedRanking>(lists);
    }
  });
}

}  // namespace

Vector Modes(const Lists& lists, bool greatest) {
  const Vector keys = KeysOf(lists.items());
  const std::vector<uint32_t> order = lists.SortedItems(keys);
  std::vector<uint32_t> modes(lists.rows(), kNoRow);
  for (int row = 0; row < lists.rows(); ++row) {
    uint32_t longest = 0;
    for (uint32_t i = lists.begin(row), start = i; i < lists.end(row); ++i) {
      if (keys.data<Text>()[order[i]] != keys.data<Text>()[order[start]]) start = i;
      if (i - start + greatest < longest) continue;
      longest = i - start + 1;
      modes[row] = order[start];
    }
  }
  return TakeOrNull(lists.items(), modes);
}

Vector Percentiles(const Lists& lists, const AggregateCall& call) {
  const Value& wanted = call.args[1]->value;
  const bool many = call.type.is(TypeId::kArray);
  const std::vector<Value> fractions = many ? wanted.items() : std::vector{wanted};
  const bool descends = call.args[2]->value.integer() != 0;
  const bool interpolates = call.function == "percentile";
  const std::unique_ptr<Ranking> ranking = RankingOf(lists);
  VectorBuilder results(call.type);
  VectorBuilder& out = many ? results.child(0) : results;
  for (int row = 0; row < lists.rows(); ++row) {
    const double size = ranking->Open(row);
    if (size == 0) {
      results.AppendNull();
      continue;
    }
    const auto at = [&](double rank) { return ranking->At(descends ? size - 1 - rank : rank); };
    for (const Value& fraction : fractions) {
      if (!interpolates) {
        out.Append(at(std::max(1.0, std::ceil(fraction.real() * size)) - 1));
        continue;
      }
      const double rank = fraction.real() * (size - 1);
      const Value below = at(std::floor(rank));
      out.Append(Interpolate(below, at(std::ceil(rank)), rank, out.type()));
    }
    if (many) results.EndNested();
  }
  return results.Finish();
}

}  // namespace minispark::sql
