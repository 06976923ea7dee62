#pragma once

#include "driver/api/rdd_pairs.h"

namespace minispark {

// A partitioned collection of T: a cheap handle on one step of a lineage. Only actions run
// anything. The methods are in rdd_base.h, rdd_actions.h, rdd_narrow.h, rdd_wide.h and rdd_pairs.h.
// Their last parameter records the caller's line, for the names of stages: leave it out.
template <class T>
class Rdd : public internal::RddPairs<T> {
 public:
  using Row = T;

  explicit Rdd(internal::NodePtr node) : internal::RddPairs<T>(std::move(node)) {}
};

}  // namespace minispark
