#pragma once

#include "executor/sql/evaluator.h"

namespace minispark::sql {

// Gives the rows' sort keys as bytes.
class KeyMaker {
 public:
  explicit KeyMaker(const std::vector<SortKey>& keys) : evaluator_(ExprsOf(keys)) {
    for (const SortKey& key : keys) orders_.push_back(key.order);
  }

  Vector KeysOf(const Batch& batch) {
    return SortKeysOf(evaluator_.Evaluate(batch).columns, orders_, batch.rows);
  }

 private:
  static Exprs ExprsOf(const std::vector<SortKey>& keys) {
    Exprs exprs;
    for (const SortKey& key : keys) exprs.push_back(key.expr);
    return exprs;
  }

  Evaluator evaluator_;
  std::vector<SortOrder> orders_;
};

// The first bytes of a sort key. A row with a lesser head sorts earlier.
using Head = __uint128_t;

inline Head HeadOf(const Text& key) {
  uint64_t words[2] = {};
  std::memcpy(words, key.data(), key.is_inline() ? Text::kInlineBytes : sizeof words);
  if (!key.is_inline() && key.size() < sizeof words)
    words[1] &= (uint64_t{1} << 8 * (key.size() - sizeof words[0])) - 1;
  return Head{__builtin_bswap64(words[0])} << 64 | __builtin_bswap64(words[1]);
}

}  // namespace minispark::sql
