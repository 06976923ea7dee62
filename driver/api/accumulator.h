#pragma once

#include <algorithm>
#include <functional>
#include <source_location>

#include "common/serialization/codec.h"
#include "driver/describe_value.h"
#include "executor/task_context.h"

namespace minispark {
namespace internal {

// An accumulator's value in the driver.
class AccumulatorTotal {
 public:
  virtual ~AccumulatorTotal() = default;
  virtual void Merge(std::string_view update) = 0;
  // For people to read.
  virtual std::string Describe() const = 0;

  std::string name;
  std::source_location where;
};

// Calls `use` under a lock. Throws inside a task.
void WithAccumulatorTotal(int64_t accumulator, const std::function<void(AccumulatorTotal&)>& use);

}  // namespace internal

// How an accumulator adds. Write a struct like these for another way: a default-constructed T must
// be its zero.
struct SumRule {
  template <class T, class Item>
  static void Add(T& total, const Item& value) {
    static_assert(!(std::is_integral_v<T> && std::is_floating_point_v<Item>),
                  "This accumulator holds whole numbers. Make it with sc.Accumulator(0.0).");
    total += value;
  }
  template <class T>
  static void Merge(T& total, const T& part) {
    total += part;
  }
};

struct ListRule {
  template <class List, class Item>
  static void Add(List& list, Item&& item) {
    list.emplace_back(std::forward<Item>(item));
  }
  template <class List>
  static void Merge(List& list, const List& part) {
    list.insert(list.end(), part.begin(), part.end());
  }
};

// A handle on a value that tasks add to and the driver reads. Capture it by copy. What a partition
// adds counts once in each action that computes it, however often its task is run.
template <class T, class Rule = SumRule>
class Accumulator {
  static_assert(!internal::HasViews<T>, "An accumulator outlives the rows. Use std::string.");

 public:
  class Total : public internal::AccumulatorTotal {
   public:
    Total(T initial, std::source_location made_at) : value(std::move(initial)) { where = made_at; }
    void Merge(std::string_view update) override {
      Rule::Merge(value, internal::Deserialize<T>(update));
    }
    std::string Describe() const override { return internal::DescribeValue(value); }
    T value;
  };

  Accumulator() = default;
  explicit Accumulator(int64_t id) : id_(id) {}

  template <class Item>
  void Add(Item&& item) const {
    if (TaskContext* task = TaskContext::Current()) [[likely]] {
      Cell& cell = CellIn(*task);
      ++cell.additions;
      Rule::Add(cell.value, std::forward<Item>(item));
    } else {
      WithTotal([&](T& total) { Rule::Add(total, std::forward<Item>(item)); });
    }
  }
  template <class Item>
  void operator+=(Item&& item) const {
    Add(std::forward<Item>(item));
  }

  // Only in the driver. It includes the actions that have returned.
  T Value() const {
    T value{};
    WithTotal([&](T& total) { value = total; });
    return value;
  }

  // Only in the driver. Gives it a name in the web UI.
  Accumulator Named(const std::string& name) const {
    internal::WithAccumulatorTotal(id_, [&](internal::AccumulatorTotal& all) { all.name = name; });
    return *this;
  }

  // Only in the driver.
  void Reset() const {
    WithTotal([](T& total) { total = T{}; });
  }

 private:
  struct Cell : AccumulatorCell {
    std::string Serialize() const override { return internal::Serialize(value); }
    T value{};
  };

  Cell& CellIn(TaskContext& task) const {
    auto& cells = task.accumulator_cells;
    const auto found = std::find_if(cells.rbegin(), cells.rend(), [&](const auto& cell) {
      return cell->accumulator == id_ && cell->scope.serial == task.scope.serial;
    });
    if (found != cells.rend()) [[likely]] {
      return static_cast<Cell&>(**found);
    }
    AccumulatorCell& cell = *cells.emplace_back(std::make_unique<Cell>());
    cell.accumulator = id_;
    cell.scope = task.scope;
    return static_cast<Cell&>(cell);
  }

  template <class Use>
  void WithTotal(Use use) const {
    internal::WithAccumulatorTotal(
        id_, [&](internal::AccumulatorTotal& total) { use(static_cast<Total&>(total).value); });
  }

  int64_t id_ = -1;
};

template <class T>
using ListAccumulator = Accumulator<std::vector<T>, ListRule>;

}  // namespace minispark
