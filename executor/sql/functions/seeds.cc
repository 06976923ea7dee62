#include "executor/sql/functions/seeds.h"

#include <unistd.h>

#include <utility>

#include "common/error.h"

namespace minispark::sql {
namespace {

thread_local RepeatableSeeds* innermost = nullptr;

}  // namespace

int64_t DrawSeed() {
  if (innermost != nullptr) return innermost->Next();
  if (int64_t seed = 0; getentropy(&seed, sizeof seed) == 0) return seed;
  throw Error("The system gives no random seed. Pass one to the function.");
}

RepeatableSeeds::RepeatableSeeds(std::function<std::string()> key)
    : make_key_(std::move(key)), outer_(std::exchange(innermost, this)) {}

RepeatableSeeds::~RepeatableSeeds() { innermost = outer_; }

int64_t RepeatableSeeds::Next() {
  if (drawn_ == 0) key_ = make_key_();
  return static_cast<int64_t>(std::hash<std::string>()(key_ + " " + std::to_string(drawn_++)));
}

}  // namespace minispark::sql
