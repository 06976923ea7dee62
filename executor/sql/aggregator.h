#pragma once

#include <memory>
#include <span>

#include "common/columnar/vector.h"
#include "executor/sql/expr.h"

namespace minispark::sql {

// The states of one aggregate function for groups that are numbered from 0. Only one task uses it.
// Vectors come in any encoding. `groups` names each row's group; if it is null, all are of group 0.
class Aggregator {
 public:
  // DISTINCT and FILTER are the caller's to apply.
  static std::unique_ptr<Aggregator> For(const AggregateCall& call);

  virtual ~Aggregator() = default;

  // The columns in which a state travels between tasks.
  virtual std::vector<Type> StateTypes() const = 0;

  // Adds groups that have seen no row.
  virtual void GrowTo(size_t groups) = 0;
  // Removes all groups.
  virtual void Clear() = 0;

  virtual void Add(std::span<const Vector> args, const uint32_t* groups, int rows) = 0;
  virtual void Merge(std::span<const Vector> states, const uint32_t* groups, int rows) = 0;

  // Neither changes the states, and what they give outlives `Clear`.
  virtual std::vector<Vector> States(size_t first_group, int count) const = 0;
  virtual Vector Results(size_t first_group, int count) const = 0;

  // In constant time.
  virtual int64_t bytes() const = 0;
};

}  // namespace minispark::sql
