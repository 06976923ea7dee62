// The seeds of random functions that are called without one.
#pragma once

#include <cstdint>
#include <functional>
#include <string>

namespace minispark::sql {

int64_t DrawSeed();

// While one is the innermost of its thread, the seeds that this draws depend only on the key. So a
// DataFrame that is analyzed for each action keeps its random values.
class RepeatableSeeds {
 public:
  // `key` is called at the first draw, if there is one.
  explicit RepeatableSeeds(std::function<std::string()> key);
  RepeatableSeeds(const RepeatableSeeds&) = delete;
  RepeatableSeeds& operator=(const RepeatableSeeds&) = delete;
  ~RepeatableSeeds();

  int64_t Next();

 private:
  const std::function<std::string()> make_key_;
  RepeatableSeeds* const outer_;
  std::string key_;
  int64_t drawn_ = 0;
};

}  // namespace minispark::sql
