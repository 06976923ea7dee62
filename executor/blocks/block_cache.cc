#include "executor/blocks/block_cache.h"

#include "common/error.h"
#include "common/logging.h"
#include "executor/environment.h"

namespace minispark {
namespace {

constexpr int kNoCache = -1;
// A partition whose file has been damaged this often is no longer stored here. Its readers are not
// charged, so a disk that spoils every file could otherwise keep them retrying for ever.
constexpr size_t kMaxDamage = 2;

}  // namespace

BlockCache::BlockCache(MemoryBudget& budget) : budget_(budget) {
  budget.set_reclaimer([this] { return EvictOne(kNoCache); });
}

std::shared_ptr<const CachedBlock> BlockCache::Get(BlockId id) {
  const std::lock_guard lock(mutex_);
  const auto found = entries_.find(id);
  if (found == entries_.end()) return nullptr;
  if (found->second.block->damaged()) {
    damaged_.insert(id);
    Remove(found);
    return nullptr;
  }
  by_use_.splice(by_use_.end(), by_use_, found->second.place);
  return found->second.block;
}

bool BlockCache::TryReserve(int cache, int64_t bytes) {
  // Blocks in use or in the making cannot be evicted, so some memory is always left to tasks.
  const int64_t limit = budget_.total() / 4 * 3;
  while (reserved_ + bytes > limit || !budget_.TryTake(bytes, /*evict=*/false)) {
    if (bytes > limit || !EvictOne(cache)) return false;
  }
  reserved_ += bytes;
  return true;
}

void BlockCache::Release(int64_t bytes) {
  reserved_ -= bytes;
  budget_.Give(bytes);
}

void BlockCache::Put(BlockId id, std::shared_ptr<const CachedBlock> block, int64_t reserved,
                     bool may_use_disk) {
  const std::lock_guard lock(mutex_);
  TaskContext& task = *TaskContext::Current();
  // A task that was killed may have read input that is void.
  if (task.killed() || dropped_.contains(id.cache) || entries_.contains(id) ||
      damaged_.count(id) >= kMaxDamage) {
    return Release(reserved);
  }
  task.cache_updates.push_back({id, true, reserved, block->disk_bytes()});
  entries_[id] = {std::move(block), reserved, may_use_disk, by_use_.insert(by_use_.end(), id)};
}

std::vector<std::shared_ptr<const CachedBlock>> BlockCache::Drop(int cache, bool for_good) {
  const std::lock_guard lock(mutex_);
  if (for_good) dropped_.insert(cache);
  std::vector<std::shared_ptr<const CachedBlock>> blocks;
  for (auto entry = entries_.lower_bound({cache, 0});
       entry != entries_.end() && entry->first.cache == cache;) {
    blocks.push_back(Remove(entry++));
  }
  return blocks;
}

std::shared_ptr<const CachedBlock> BlockCache::Remove(std::map<BlockId, Entry>::iterator entry) {
  Entry removed = std::move(entries_.extract(entry).mapped());
  by_use_.erase(removed.place);
  Release(removed.bytes);
  return std::move(removed.block);
}

bool BlockCache::EvictOne(int spared_cache) {
  std::unique_lock lock(mutex_);
  const auto victim = std::ranges::find_if(by_use_, [&](BlockId id) {
    const Entry& entry = entries_.at(id);
    return entry.bytes > 0 && id.cache != spared_cache && entry.block.use_count() == 1;
  });
  if (victim == by_use_.end()) return false;
  const BlockId id = *victim;
  TaskContext& task = *TaskContext::Current();
  // It stays readable while it is written, and holding it keeps other evictors off.
  const std::shared_ptr<const CachedBlock> block = entries_.at(id).block;
  std::shared_ptr<const CachedBlock> on_disk;
  if (entries_.at(id).may_use_disk) {
    lock.unlock();
    try {
      DiskBlockWriter writer(task);
      block->ForEachFrame(task,
                          [&](std::string_view bytes, uint32_t rows) { writer.Add(bytes, rows); });
      on_disk = writer.Finish();
    } catch (const Error& error) {
      LogWarning("A cached partition is dropped, and will be computed again. %s", error.what());
    }
    lock.lock();
  }
  const auto entry = entries_.find(id);
  if (entry == entries_.end()) return true;
  if (on_disk != nullptr) {
    entry->second.block = on_disk;
    task.cache_updates.push_back({id, true, 0, on_disk->disk_bytes()});
    Release(std::exchange(entry->second.bytes, 0));
  } else {
    Remove(entry);
    task.cache_updates.push_back({id, false});
  }
  lock.unlock();
  return true;
}

std::shared_ptr<const CachedBlock> FindCachedBlock(TaskContext& task, BlockId id) {
  return task.env.cache.Get(id);
}

CacheReservation::~CacheReservation() { Clear(); }

bool CacheReservation::TryCover(int64_t bytes) {
  if (bytes <= bytes_) return true;
  const int64_t more = bytes - bytes_ + bytes / 32;
  if (!task_.env.cache.TryReserve(id_.cache, more)) return false;
  bytes_ += more;
  return true;
}

void CacheReservation::Clear() { task_.env.cache.Release(std::exchange(bytes_, 0)); }

void CacheReservation::Publish(std::shared_ptr<const CachedBlock> block, bool may_use_disk) {
  task_.env.cache.Put(id_, std::move(block), std::exchange(bytes_, 0), may_use_disk);
}

}  // namespace minispark
