#pragma once

#include <memory>
#include <string>

#include "driver/sql/plan.h"

namespace minispark::sql::delta {

struct Snapshot;

// While one lives, its thread sees each Delta table as it was at the first look. A query plans some
// of its parts while it runs, so it opens the same scope again for that.
class SnapshotScope {
 public:
  struct State;

  // The one that is open on this thread, or else a new one.
  static std::shared_ptr<State> Current();
  static std::shared_ptr<State> New();

  explicit SnapshotScope(std::shared_ptr<State> state = Current());
  SnapshotScope(const SnapshotScope&) = delete;
  SnapshotScope& operator=(const SnapshotScope&) = delete;
  ~SnapshotScope();

  // Null if there is no table.
  std::shared_ptr<const Snapshot> Look(const std::string& root, bool scans = false) const;
  // Whether a query was planned that reads its newest version.
  bool HasScanned(const std::string& root) const;

 private:
  const std::shared_ptr<State> state_;
  const std::shared_ptr<State> outer_;
};

// Turns each scan of a Delta table into one of the files of a snapshot.
PlanPtr PinSnapshots(const PlanPtr& query);

}  // namespace minispark::sql::delta
