// The functions that take arrays as sets.
#include <absl/container/flat_hash_map.h>

#include "executor/sql/functions/families.h"
#include "executor/sql/functions/nested.h"
#include "executor/sql/functions/registry.h"

namespace minispark::sql {
namespace {

struct TextHash {
  size_t operator()(const Text& text) const { return HashOf(text); }
};

// The arrays of a call as sets, in which NULL is a value like any other.
class Sets {
 public:
  explicit Sets(const Call& call) : left(call.args.front()), right(call.args.back()) {
    const std::vector<Vector> sides = {left.items(), right.items()};
    const Vector all = Concatenate(std::span(sides).first(call.args.size()));
    const Vector keys = SortKeysOf({&all, 1}, {}, all.size());
    absl::flat_hash_map<Text, uint32_t, TextHash> numbers;
    numbers_.reserve(keys.size());
    for (const Text& key : std::span(keys.data<Text>(), keys.size())) {
      numbers_.push_back(numbers.try_emplace(key, numbers.size()).first->second);
    }
    last_left_row_.resize(numbers.size(), -1);
    last_right_row_ = last_left_row_;
  }

  // Both take items of the left side, with rows in ascending order.
  bool IsFirst(int row, uint32_t item) {
    return std::exchange(last_left_row_[numbers_[item]], row) != row;
  }
  bool IsInRight(int row, uint32_t item) {
    if (std::exchange(marked_row_, row) != row) {
      for (uint32_t i = right.begin(row); i < right.end(row); ++i)
        last_right_row_[numbers_[left.items().size() + i]] = row;
    }
    return last_right_row_[numbers_[item]] == row;
  }

  const Lists left;
  const Lists right;

 private:
  // For the items of both sides. Equal values have one number.
  std::vector<uint32_t> numbers_;
  std::vector<int> last_left_row_;
  std::vector<int> last_right_row_;
  int marked_row_ = -1;
};

Vector Distinct(Call& call) {
  Sets sets(call);
  return sets.left.Filter(call.NewResult(),
                          [&](int row, uint32_t item) { return sets.IsFirst(row, item); });
}

template <bool kCommon>
Vector IntersectOrExcept(Call& call) {
  Sets sets(call);
  return sets.left.Filter(call.NewResult(), [&](int row, uint32_t item) {
    return sets.IsInRight(row, item) == kCommon && sets.IsFirst(row, item);
  });
}

Vector Overlap(Call& call) {
  Sets sets(call);
  Vector result = call.NewResult();
  for (int row = 0; row < call.rows; ++row) {
    bool found = false;
    for (uint32_t item = sets.left.begin(row); item < sets.left.end(row); ++item) {
      found |= !sets.left.items().IsNull(item) && sets.IsInRight(row, item);
    }
    result.mutable_data<int8_t>()[row] = found;
    if (!found && sets.left.size(row) > 0 && sets.right.size(row) > 0 &&
        (HasNullItem(sets.left.vector, row) || HasNullItem(sets.right.vector, row))) {
      result.mutable_nulls()[row] = 1;
    }
  }
  return result;
}

ExprPtr ResolveDistinct(Binding& call) {
  call.ExpectOrderable(0);
  return call.MakeStrict(call.ExpectNested(0, TypeId::kArray));
}

ExprPtr ResolveSetOperation(Binding& call) {
  for (size_t i = 0; i < 2; ++i) call.ExpectNested(i, TypeId::kArray);
  const Type type = call.UnifyAll();
  call.ExpectOrderable(0);
  if (call.name == "array_union")
    return call.Resolve("array_distinct", {call.Resolve("concat", call.args)});
  return call.Make(call.name == "arrays_overlap" ? TypeId::kBoolean : type);
}

}  // namespace

void RegisterArraySetFunctions(FunctionRegistry& registry) {
  registry.Add("array_distinct", 1, 1, ResolveDistinct, Distinct);
  registry.Add("array_union", 2, 2, ResolveSetOperation);
  registry.Add("array_intersect", 2, 2, ResolveSetOperation, IntersectOrExcept<true>);
  registry.Add("array_except", 2, 2, ResolveSetOperation, IntersectOrExcept<false>);
  registry.Add("arrays_overlap", 2, 2, ResolveSetOperation, Overlap);
}

}  // namespace minispark::sql
