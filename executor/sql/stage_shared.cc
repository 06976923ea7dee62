#include "executor/sql/stage_shared.h"

#include <map>
#include <mutex>

#include "common/serialization/hash.h"
#include "executor/environment.h"

namespace minispark::sql {
namespace {

struct Key {
  auto operator<=>(const Key&) const = default;

  AppId app = 0;
  int stage = 0;
  int shuffle = 0;
  int purpose = 0;
  // Of the map tasks that wrote it.
  uint64_t version = 0;
};

struct Entry {
  std::mutex building;
  std::shared_ptr<const void> value;
};

struct Registry {
  template <class Test>
  void DropIf(Test test) {
    const std::lock_guard lock(mutex);
    std::erase_if(entries, [&](const auto& entry) { return test(entry.first); });
  }

  std::mutex mutex;
  std::map<Key, std::shared_ptr<Entry>> entries;
};

Registry& TheRegistry() {
  static auto* registry = new Registry;
  return *registry;
}

}  // namespace

std::shared_ptr<const void> ShareInStage(
    TaskContext& task, int shuffle, int purpose,
    const std::function<std::shared_ptr<const void>(ShuffleReader&)>& build) {
  ShuffleReader reader(task, {shuffle});
  std::vector<FrameRef> frames = reader.ListFrames();
  Key key{task.env.app, task.info.stage, shuffle, purpose};
  for (const FrameRef& frame : frames)
    key.version = internal::HashWord(key.version + frame.map_task);
  std::shared_ptr<Entry> entry;
  {
    const std::lock_guard lock(TheRegistry().mutex);
    entry = TheRegistry().entries.try_emplace(key, std::make_shared<Entry>()).first->second;
  }
  const std::lock_guard lock(entry->building);
  if (entry->value == nullptr) {
    reader.Request(std::move(frames));
    entry->value = build(reader);
  }
  return entry->value;
}

void DropSharedOfOtherStages(const TaskContext& task) {
  TheRegistry().DropIf([&](const Key& key) { return key.stage != task.info.stage; });
}

void DropSharedOfShuffle(int shuffle) {
  TheRegistry().DropIf([&](const Key& key) { return key.shuffle == shuffle; });
}

}  // namespace minispark::sql
